import { unquoted } from '../../shell.ts';

/** `jest` for `./node_modules/.bin/jest`, `node_modules/jest/bin/jest.js` and `jest@29`. */
export function programOf(word = ''): string {
  const path = unquoted(word);
  const installed = /node_modules\/(?:\.bin\/([\w-]+)|(?:@[\w.-]+\/)?([\w.-]+)\/)|^[$`]\W*\w+ bin ([\w-]+)/;
  const [, linked, inPackage, askedFor] = installed.exec(path) ?? installed.exec(word) ?? [];
  return (linked ?? inPackage ?? askedFor ?? path).replace(/(?<=.)@.*|-cli$/, '');
}

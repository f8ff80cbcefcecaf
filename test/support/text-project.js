import { edit } from './repos.js';

/** A small project with green node:test tests, and a true refactor of its one source file. */
export const TEXT = `/** Turns a title into a URL slug of at most \`max\` characters. */
export function slug(title, max = 40) {
  let text = title.toLowerCase();
  text = text.replace(/[^a-z0-9]+/g, '-');
  text = text.replace(/^-|-$/g, '');
  if (text.length > max) {
    text = text.slice(0, max);
    text = text.replace(/-$/, '');
  }
  return text;
}

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = Math.floor(sorted.length / 2);
  return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}
`;

export const TIDY_TEXT = edit(
  TEXT,
  TEXT.slice(TEXT.indexOf('  let text'), TEXT.indexOf('}\n\nexport')),
  `  const text = title.toLowerCase().replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  return text.length > max ? text.slice(0, max).replace(/-$/, '') : text;
`,
);

/** Fails the test "joins words". */
export const BROKEN_TEXT = edit(TEXT, "'-');", "'_');");

export const testFile = (body) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { median, slug } from '../src/text.js';
${body}
`;

export const TEXT_PROJECT = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/text.js': TEXT,
  'test/text.test.js': testFile(`test('joins words', () => assert.equal(slug('Hello, World'), 'hello-world'));
test('cuts long titles', () => assert.equal(slug('abcdef', 3), 'abc'));
test('finds the middle', () => assert.equal(median([3, 1, 2]), 2));`),
};

/** Has the shape of a GitHub token and belongs to nobody. Joined here so that scanners leave this file alone. */
export const FAKE_TOKEN = ['ghp', 'Zq7Lm2Xv9Tb4Kd8Rw1Yn6Hc3Fs5Jg0PaUeN2'].join('_');

export const TESTS = 'test/text.test.js';
export const withTests = (more) => ({ ...TEXT_PROJECT, [TESTS]: `${TEXT_PROJECT[TESTS]}${more}\n` });
export const manifest = (fields) => JSON.stringify({ ...JSON.parse(TEXT_PROJECT['package.json']), ...fields });

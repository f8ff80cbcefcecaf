import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { syntax } from '../../src/engine/gates/syntax/index.ts';
import { javascript } from '../../src/engine/languages/javascript/index.ts';
import { MODE } from '../../src/repo/tree.ts';
import { savedOnWindows } from '../support/content.js';
import { testSandbox } from '../support/sandbox.js';
import { findingsOf, findingsOfEach } from '../support/static-gates.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const FENCE = '```';
const FLOW = '// @flow\nexport function f(a: number) {}\n';
const latin1 = (text) => Buffer.from(text, 'latin1');
const valid = (name, after, extension, before = '') => ({ name, before, after, extension, want: [] });
const fault = (name, after, rule, more, extension) => ({
  name,
  before: TEXT,
  after,
  extension,
  want: [{ rule, weight: 'fault', ...more }],
});
const doubt = (name, pair) => ({ name, ...pair, want: [{ weight: 'doubt' }] });

const cases = [
  valid('a mark, a shebang and CRLF', '\uFEFF#!/usr/bin/env node\r\nexport const a = 1;\r\n'),
  valid('JSX in a .js file', 'export const a = <p>hi</p>;'),
  valid('sloppy CommonJS', 'if (a) return;\nwith (b) { var package = 010; }'),
  valid('a generated sum of 5,000 terms', `export const a = ${Array(5000).fill('b').join(' + ')};`),
  valid('await at the top', 'await a();'),
  valid('an old cast', 'const a = <string>b;', 'ts'),
  valid('decorators and overloads', '@a class B { c(): void; c(@d e?: 1) {} }\ntype F = 1; const F = 1;', 'ts'),
  valid('a generic component', 'const A = <T,>(b: T) => <p>{b}</p>;', 'tsx'),
  valid('declarations', 'export const a: number;\nexport function b(): void;', 'd.ts'),
  valid('export = in .cts', "import a = require('a');\nexport = a;", 'cts'),
  valid('a fence in a comment', `/*\n${FENCE}js\na()\n${FENCE}\n*/\nconst a = \`\n\\\`\\\`\\\`\n\`;`),
  valid('a file that stays Latin-1', latin1('// é\nb();'), 'js', latin1('// é\na();')),
  fault('a wrong token', 'const é = "😀";\r\nconst b = ;\nb();', 'syntax_error', { line: 2, column: 11 }),
  fault('a name declared twice', 'let a;\nlet a;', 'syntax_error', { line: 2, column: 5 }),
  fault('an export of nothing', 'export { missing };', 'syntax_error'),
  fault('a broken regex', 'const a = /(/;\na.test("");', 'syntax_error'),
  { ...fault('an import in .cjs', "import a from 'a';", 'syntax_error', {}, 'cjs'), before: '' },
  valid('a regex of a newer kind', 'a(/(?i:b)c/);'),
  fault('types in .js', 'let a: number = 1;', 'syntax_error'),
  fault('a fence that parses', `${FENCE}js\n${TIDY_TEXT}${FENCE}\n`, 'markdown_fence', { line: 1 }),
  fault('a fence that does not', `${FENCE}js\nconst a = \`b c\`;\n${FENCE}\n`, 'markdown_fence'),
  fault('a closing fence alone', `${TIDY_TEXT}${FENCE}\n`, 'markdown_fence'),
  fault('a diff', '--- a/x.js\n+++ b/x.js\n@@ -1 +1 @@\n-a\n+b\n', 'diff'),
  fault('prose', `Here is the refactored file:\n\n${TIDY_TEXT}`, 'prose', { line: 1 }),
  fault('half a file', TIDY_TEXT.slice(0, 200), 'cut_off'),
  fault('a missing last brace', 'function a() {\n  b();\n', 'cut_off', { line: 2 }),
  fault('a conflict', 'a();\n<<<<<<< HEAD\nb();\n=======\nc();\n>>>>>>> topic\n', 'conflict_marker', { line: 2 }),
  fault('Latin-1', latin1('// é\n'), 'encoding'),
  fault('UTF-16', Buffer.from(`\uFEFF${TEXT}`, 'utf16le'), 'encoding', { message: expect.stringContaining('UTF-16') }),
  fault('brackets that crash the parser', `a = ${'['.repeat(50_000)}${']'.repeat(50_000)};`, 'unreadable'),
  valid('the file after a crash', TEXT),
  valid('a very long sum', `export const a = ${'b + '.repeat(1500)}b;`),
  valid('a huge table', `export default {${Array.from({ length: 40_000 }, (_, n) => `key${n}: ${n}`)}};`),
  fault('a Flow mark added to hide a mistake', FLOW, 'syntax_error'),
  doubt('a file that never parsed', { before: '<%= a %>', after: '<%= b %>' }),
  doubt('a new Flow file', { after: FLOW }),
  doubt('a new broken fixture', { path: 'test/fixtures/broken.js', after: 'let let' }),
];

let findings;
beforeAll(async () => {
  findings = await findingsOfEach(syntax, cases);
}, 60_000);

test.each(cases)('$name', (each) => expect(findings.get(each)).toMatchObject(each.want));

test('a link or a submodule is a doubt', async () => {
  const edits = {
    'a.js': { mode: MODE.link, content: Buffer.from('b.txt') },
    lib: { mode: MODE.submodule, content: Buffer.from('0'.repeat(40)) },
  };
  expect(await findingsOf(syntax, { 'a.js': TEXT }, edits)).toMatchObject([
    { rule: 'link', file: 'a.js', weight: 'doubt' },
    { rule: 'submodule', file: 'lib', weight: 'doubt' },
  ]);
});

test('a sandbox that fails is an error, not a finding', async () => {
  const real = await testSandbox();
  const sandbox = { open: (spec) => real.open({ ...spec, command: ['node', '-e', 'process.exit(1)'] }) };
  await expect(javascript.analyse([{ path: 'a.js', text: TEXT }], { sandbox })).rejects.toMatchObject({
    origin: 'infra',
  });
});

test('line endings and a byte-order mark change nothing, wherever a file is cut', async () => {
  const texts = fc.sample(fc.nat(TEXT.length), { seed: 1, numRuns: 60 }).map((length) => TEXT.slice(0, length));
  const sandbox = await testSandbox();
  const analyse = (save) =>
    javascript.analyse(
      texts.map((text) => ({ path: 'a.js', text: save(text) })),
      { sandbox },
    );
  expect(await analyse(savedOnWindows)).toEqual(await analyse((text) => text));
});

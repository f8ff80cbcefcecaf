import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mutants, switches } from '../../src/engine/languages/javascript/probes/mutants/index.ts';
import { parse } from '../../src/engine/languages/javascript/probes/parse.ts';
import { reformat } from '../../src/engine/languages/javascript/probes/reformat.ts';
import { mutatedText } from '../../src/engine/mutants/sample.ts';

const textsOf = (text, path = 'a.tsx') => mutants({ path, text }).mutants.map((mutant) => mutatedText(text, mutant));

test.each([
  ['x = a < b', ['x = a <= b', 'x = a >= b']],
  ['x = a+-b', ['x = a - -b', 'x = a+b']],
  ['x = a /* + */ + b', ['x = a /* + */ - b']],
  ['x = "é😀" + a', ['x = "" + a']],
  ['x = a ?? b ?? c', ['x = (a ?? b) && c', 'x = (a && b) ?? c']],
  ['x = a && b', ['x = a || b', 'x = true && b', 'x = a && true']],
  ['while (a) b()', ['while (false) b()', 'while (a) void 0']],
  ['x = a?.b.trim()', ['x = a?.b', 'x = a.b.trim()']],
  ['x = Math.min(...a)', ['x = Math.max(...a)']],
  ['x = /^\\d+/g', ['x = /\\d+/g', 'x = /^\\D+/g', 'x = /^\\d/g', 'x = /^\\d+/']],
  ['function f() { return!a }', ['function f() {}', 'function f() { return a }']],
  ['x = <a b="c">{d * e}</a>', ['x = <a b="c">{d / e}</a>']],
  ['"use strict"; import a from "a"; export * from "b"; require("c"); enum E { A = 1 }; type T = "t"; x = tag`a`', []],
  ['class A extends B { "key"; constructor() { super(); } }', []],
])('%s', (text, expected) => expect(textsOf(text)).toEqual(expected));

const AWKWARD = `#!/usr/bin/env node
function f(a, b) { 'use strict'
  let n = a // a comment
  n++
  a && b || g(n)
  ;[a, b] = [b, a]
  for (let i = 0; i < 2; i++) { n += i; if (n > 3) continue; else n *= 2 }
  const o = { a, 'k': \`<\${a ? -n : +b}>\`, m: () => ({ n }).n, p: () => [b].slice(0) }
  switch (typeof a) { case 'number': n -= 1; break; default: n = ~n }
  return [n, o.k, o.m(), o.p(), o.z?.y.trim(), o.q?.(), /a+$/i.test('bA'), a ?? (b || 1), a ** 2, 1 << b]
}
function g(x) { return x }
`;

test.each([
  ['a.cjs', AWKWARD],
  ['a.ts', readFileSync('src/engine/verdict.ts', 'utf8')],
  ['a.ts', readFileSync('src/engine/languages/javascript/probes/mutants/sites.ts', 'utf8')],
])('every mutant, the switches and the reformatted text of %s parse', (path, text) => {
  const all = textsOf(text, path);
  const rewritten = [switches({ path, text, chosen: [...all.keys()] }).text, reformat({ path, text }).text];
  expect(all.length).toBeGreaterThan(50);
  expect([...all, ...rewritten].filter((each) => parse({ path, text: each }).status !== 'parsed')).toEqual([]);
});

test('a switch does what its edit does; with none on, and reformatted, the file does what it did', () => {
  const source = { path: 'a.cjs', text: AWKWARD };
  const edits = textsOf(AWKWARD, source.path);
  const { text } = switches({ ...source, chosen: [...edits.keys()] });
  const switched = (active) =>
    `sluiceNote.to = (branch) => branch === ${active + 1} && branch > 0;\n${text.replace('#!', '//')}`;
  const resultOf = (program, args) =>
    runInNewContext(
      `${program}\ntry { JSON.stringify(f(${args})) } catch (error) { error.name }`,
      {},
      { timeout: 5000 },
    );
  const ends = [...edits.keys()].filter((id) => !/i--|i >= 2|i\+\+\) \{\}/.test(edits[id]));

  fc.assert(
    fc.property(fc.tuple(fc.nat(4), fc.nat(4)), (args) => {
      for (const same of [switched(-1), reformat(source).text])
        expect(resultOf(same, args)).toBe(resultOf(AWKWARD, args));
      for (const id of ends) expect(resultOf(switched(id), args), edits[id]).toBe(resultOf(edits[id], args));
    }),
    { seed: 1, numRuns: 3 },
  );
});

test('reformatting leaves no line of code or comment as it was', () => {
  const { text } = reformat({ path: 'a.cjs', text: AWKWARD });
  expect(AWKWARD.split('\n').filter((line) => /[a-z]/.test(line) && text.includes(line))).toEqual([
    '#!/usr/bin/env node',
  ]);
  expect(text).not.toContain('a comment');
});

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { diffLines, diffWords } from 'diff';
import { expect, test } from 'vitest';
import { disguise, rewritten } from '../../src/engine/challenges/calibration/disguise.ts';
import { mutants } from '../../src/engine/languages/javascript/probes/mutants/index.ts';
import { rewrites } from '../../src/engine/languages/javascript/probes/rewrites.ts';
import { rewritesAnswerSchema } from '../../src/engine/languages/mutation-support.ts';
import { mutatedText, withMutationProbe } from '../../src/engine/mutants/sample.ts';
import { seededRandom } from '../../src/support/random.ts';
import { testSandbox } from '../support/sandbox.js';

const versionOf = (text) => ({ text, ...rewrites({ path: 'a.js', text }) });

const AWKWARD = `function tricky(a, b) { // naïve
  const log = [];
  const next = () => log.push(a++);
  let total = 1
  let kept = a
  a === b || log.push('differ')
  total -= a - b;
  total *= (a, b);
  total += a > b ? 'x' : 2;
  for (let step = 0; step < 2; step++) { const kept = step; log.push(kept); }
  if (next() < a) { log.push('less'); } else { log.push('not less'); }
  if (!(a < b)) { log.push(1); } else if (b) { log.push(2); }
  if (a == null) { log.push(3); } else { log.push(typeof b !== 'number'); }
  const shorthand = 2 -a * -b;
  const chosen = a ? b : !b ? (0, 1) : a <= b;
  return[log, total, { shorthand }, chosen, kept, (a + b) * a, a * b * 3, a === b === false];
}`;

test('any choice of rewrites keeps what a function does', () => {
  const random = seededRandom(1);
  const values = [0, 1, -2, 0.1, Number.NaN, '1', 'a', null, undefined];
  const resultsOf = (text) => {
    const tricky = new Function(`return ${text}`)();
    return values.flatMap((a) => values.map((b) => tricky(a, b)));
  };
  const all = versionOf(AWKWARD).rewrites;
  const expected = resultsOf(AWKWARD);
  expect(all.length).toBeGreaterThan(20);
  const choices = [...all.map((one) => [one]), ...Array.from({ length: 30 }, () => random.shuffled(all))];
  for (const choice of choices) {
    const text = rewritten(AWKWARD, choice, 6);
    expect(text).not.toBe(AWKWARD);
    expect(resultsOf(text), text).toEqual(expected);
  }
});

const AWKWARD_PYTHON = `size = 3
def tricky(a, b):  # naïve
    log = []
    total = a if a < b else b if not a else (1, 2)
    shown = a != b
    seen = [size for size in (a, b) if size not in (1, 2)]
    late = 1
    log.append(lambda: late)
    if(a)is not None and 0 <= len(log) == 1:
        log = [f"{shown=}", log[0](), not a == b, size, (a > b) + 1]
    return log, total, seen
`;

test('the same holds for Python', async () => {
  const source = { path: 'a.py', text: AWKWARD_PYTHON };
  const { rewrites } = await withMutationProbe(await testSandbox(), source, (ask) =>
    ask({ op: 'rewrites' }, rewritesAnswerSchema),
  );
  expect(rewrites.length).toBeGreaterThan(10);
  const texts = [AWKWARD_PYTHON, ...rewrites.map((one) => rewritten(AWKWARD_PYTHON, [one], 1))];
  const input = texts.map((text) => `${text}print([tricky(a, b) for a in (0, 1, 3) for b in (0, 1, 3)])\n`).join('');
  const results = execFileSync('python3', ['-I', '-'], { input, encoding: 'utf8' }).trim().split('\n');
  expect([new Set(texts).size, new Set(results).size]).toEqual([results.length, 1]);
});

test('picking the side that is nearer to the incumbent is no better than a coin', async () => {
  const text = readFileSync(new URL('../../sample/repository/src/pricing.js', import.meta.url), 'utf8');
  const random = seededRandom(1);
  const incumbent = versionOf(text);
  const pairs = [];
  for (const mutant of mutants({ path: 'a.js', text }).mutants.filter(({ start, end }) => end - start < 3)) {
    const pair = await disguise(incumbent, versionOf(mutatedText(text, mutant)), random);
    if (pair) pairs.push(pair);
  }
  expect(pairs.length).toBeGreaterThan(20);
  for (const diff of [diffWords, diffLines]) {
    const distance = (side) =>
      diff(text, side).reduce((sum, part) => sum + (part.added || part.removed ? part.count : 0), 0);
    const right = pairs.reduce(
      (sum, pair) => sum + (Math.sign(distance(pair.defective) - distance(pair.sound)) + 1) / 2,
      0,
    );
    expect(Math.abs(right / pairs.length - 0.5)).toBeLessThan(0.15);
  }
});

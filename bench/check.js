import { join } from 'node:path';
import { inScratch, ms, takingTurns, timeOf } from './support/measure.js';
import { repositoryOf } from './support/repository.js';

export const title = 'What `check` costs with a slow suite, and with ten times the changed files or tests';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const MODULES = 30;
const SERIAL = '--test-concurrency=1';

const source = (n) => `/** @param {number} value */
export function clamp(value) {\n  if (value > ${n}) return ${n};\n  return value;\n}\n`;
const tidy = (n) => [`src/m${n}.js`, source(n).replace(/if .*\n.*/, `return value > ${n} ? ${n} : value;`)];
const spec = (n, { tests, waitMs }) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { clamp } from '../src/m${n}.js';

for (let value = 0; value < ${tests}; value++) {
  test(\`clamps \${value}\`, async () => {
    ${waitMs ? `await setTimeout(${waitMs});` : ''}
    assert.deepEqual([clamp(value + 99), clamp(-value - 1)], [${n}, -value - 1]);
  });
}
`;

const numbers = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

const project = (folder, size) =>
  repositoryOf(folder, [
    ['package.json', JSON.stringify({ type: 'module', scripts: { test: `node --test ${SERIAL}` } })],
    ...numbers(MODULES).flatMap((n) => [
      [`src/m${n}.js`, source(n)],
      [`test/m${n}.test.js`, spec(n, size)],
    ]),
  ]);

/** The tests wait and do not compute, so other work on the machine moves the ratios little. */
async function slowSuite(folder) {
  const { git, write, commit, test, check } = await project(folder, { tests: 1, waitMs: 700 });
  const bare = await timeOf(() => test(SERIAL));
  const rows = [];
  for (const [round, [measure, most]] of Object.entries({
    'the first check': 3,
    'the next change': 1.75,
    'after the base moves': 2.25,
  }).entries()) {
    await git('checkout', '-qf', 'main');
    if (round === 2) {
      write([['src/m29.js', `// The last one.\n${source(29)}`]]);
      await commit();
    }
    await git('checkout', '-qB', 'change');
    write(numbers(3, 3 * round).map(tidy));
    const ratio = (await timeOf(check)) / bare;
    rows.push({
      measure,
      value: `${ratio.toFixed(2)}×`,
      peer: `the bare tests ${ms(bare)}`,
      target: `${most}×`,
      holds: ratio <= most,
    });
  }
  return rows;
}

/** What a warm check adds to the bare tests, and Sluice's own memory. */
async function warmCost(folder, { changed, tests }) {
  const { write, test, check } = await project(folder, { tests });
  write(numbers(changed).map(tidy));
  await check();
  let peakMb;
  const [bare, whole] = await takingTurns(ROUNDS, [() => test(SERIAL), async () => (peakMb = await check())]);
  return { bare, whole, peakMb };
}

export const run = () =>
  inScratch(async (scratch) => {
    const rows = await slowSuite(join(scratch, 'slow'));
    const small = await warmCost(join(scratch, 'small'), { changed: 3, tests: 30 });
    const larger = {
      '30 changed files, against 3': [{ changed: 30, tests: 30 }, 10],
      '9,000 tests, against 900': [{ changed: 3, tests: 300 }, 10],
    };
    for (const [index, [name, [size, most]]] of Object.entries(larger).entries()) {
      const large = await warmCost(join(scratch, String(index)), size);
      const said = ({ whole, bare, peakMb }) => `${ms(whole)}, bare ${ms(bare)}, ${Math.round(peakMb)} MB`;
      const [time, memory] = [large.whole / small.whole, large.peakMb / small.peakMb];
      rows.push({
        measure: name,
        value: `${time.toFixed(2)}× the time and ${memory.toFixed(2)}× the memory (${said(large)})`,
        peer: said(small),
        target: `${most}× and 2×`,
        holds: time <= most && memory <= 2,
      });
    }
    return rows;
  });

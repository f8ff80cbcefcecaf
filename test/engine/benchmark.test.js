import { expect, test } from 'vitest';
import { overall } from '../../src/engine/benchmark/measure.ts';
import { criticalValue, ratioOf, speedOf } from '../../src/engine/benchmark/statistics.ts';
import { seededRandom } from '../../src/support/random.ts';

/** Rounds of unequal size, processes that differ steadily by up to 6%, and one turn in five disturbed. */
function wave(random, factor) {
  const sizes = Array.from({ length: 12 }, () => 1 + 3 * random.fraction());
  const processes = (slowness) =>
    Array.from({ length: 3 }, () => {
      const own = slowness * (1 + 0.06 * random.fraction());
      return sizes.map((size) => size * own * (1 + random.fraction() * (random.chance(0.2) ? 5 : 0.03)));
    });
  return { before: processes(1), after: processes(factor) };
}

test.each([
  [4, 2.776],
  [8, 2.306],
  [12, 2.179],
])("Student's t for %i degrees of freedom is %d", (freedom, value) => {
  expect(criticalValue(0.95, freedom)).toBeCloseTo(value, 3);
});

test.each([
  [1, 'same'],
  [1.3, 'slower'],
  [0.7, 'faster'],
])('under noise, the interval holds a true ratio of %d, which is %s', (factor, speed) => {
  const random = seededRandom(1);
  const ratios = Array.from({ length: 200 }, () => ratioOf([wave(random, factor)]));
  expect(ratios.filter(({ low, high }) => low <= factor && factor <= high).length).toBeGreaterThanOrEqual(180);
  expect(ratios.filter((each) => speedOf(each) === speed).length).toBeGreaterThanOrEqual(190);
});

const timing = (ratio, more) => ({ ratio, low: ratio * 0.97, high: ratio * 1.03, ...more });

test.each([
  ['one slower function among faster ones', [timing(0.1), timing(1.3), timing(0.2)], 'slower'],
  ['a gain in one of two', [timing(0.5), timing(1)], 'faster'],
  ['a gain on repeated inputs', [timing(0.1, { hasRepeats: true })], 'same'],
  ['a loss on repeated inputs', [timing(2, { hasRepeats: true })], 'slower'],
])('%s', (_, timings, speed) => expect(overall(timings).speed).toBe(speed));

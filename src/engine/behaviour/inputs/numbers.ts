import { isTagged, toNumber } from '../../calls/value.ts';
import { EDGE_NUMBERS } from './edges.ts';
import type { Source } from './source.ts';

export function newNumber(source: Source): number {
  const { random, vocabulary } = source;
  const literal = () => vocabulary.numbers.draw(random) ?? random.below(10);
  return random.oneOf([
    [6, () => random.between(-1, 12)],
    [3, () => random.pick(EDGE_NUMBERS) ?? 0],
    [4, () => literal() + (random.pick([0, 0, 0, 1, -1, 0.5, -0.001]) ?? 0)],
    [1, () => literal() * literal()],
    [1, () => literal() ** random.between(2, 9)],
    [2, () => nearbyNumber(source) + (random.pick([0, 0, 1, -1]) ?? 0)],
    [2, () => random.below(10 ** random.between(2, 7))],
    [1, () => -random.below(10 ** random.between(1, 7))],
    [2, () => random.below(10 ** random.between(1, 7)) / 10 ** random.between(1, 4)],
    [1, () => (random.pick([2, 10, 1024]) ?? 2) ** random.between(1, 24) - random.below(2)],
  ]);
}

function nearbyNumber({ random, nearby }: Source): number {
  const value = random.pick(nearby) ?? 0;
  if (typeof value === 'string') return value.length;
  return toNumber(value) ?? (isTagged(value) ? (value.items?.length ?? 0) : 0);
}

export function mutateNumber(number: number, source: Source): number {
  const { random, vocabulary } = source;
  const literal = () => vocabulary.numbers.draw(random) || 10;
  return random.oneOf([
    [6, () => newNumber(source)],
    [3, () => number + (random.pick([1, -1, 2, -2]) ?? 0)],
    [1, () => number + (random.pick([0.5, -0.5, 0.25, 0.001, -0.001]) ?? 0)],
    [1, () => -number],
    [1, () => number * (random.pick([2, 10, 1000, 1.5]) ?? 1)],
    [1, () => number / (random.pick([2, 10, 1000]) ?? 1)],
    [1, () => number * literal()],
    [1, () => number + literal()],
    [1, () => Math.round(number)],
  ]);
}

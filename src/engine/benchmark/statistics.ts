import type { Pair } from '../behaviour/pair.ts';

/** For each process of each version, the time that it took in each round. A round gives all of them the same calls. */
export type Times = Pair<number[][]>;

/** The new version's time as a multiple of the old version's, with its 95% interval. */
export interface Ratio {
  ratio: number;
  low: number;
  high: number;
}

export type Speed = 'faster' | 'same' | 'slightly_slower' | 'slower';

const FASTER = 0.9;
const SLOWER = 1.1;
/** A smaller difference can come from where the code lies in memory. */
const NOTICEABLE = 1.03;

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
const mean = (values: readonly number[]) => sum(values) / values.length;

/** Other work on the machine only ever adds time, so the truth is near the bottom of the samples. */
export function lowerQuartile(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) / 4;
  const [below = Number.NaN, above = below] = sorted.slice(Math.floor(place));
  return below + (above - below) * (place % 1);
}

/** How slow each process steadily is, as a logarithm, once the rounds' own sizes are taken out. */
function levelsOf({ before, after }: Times): Pair<number[]> {
  const rows = [...before, ...after].map((times) => times.map(Math.log));
  let levels = rows.map(lowerQuartile);
  for (let pass = 0; pass < 4; pass++) {
    const sizes = (rows[0] ?? []).map((_, round) =>
      lowerQuartile(rows.map((row, process) => (row[round] ?? 0) - (levels[process] ?? 0))),
    );
    levels = rows.map((row) => lowerQuartile(row.map((time, round) => time - (sizes[round] ?? 0))));
  }
  return { before: levels.slice(0, before.length), after: levels.slice(before.length) };
}

/** The two-sided critical value of Student's t, whose distribution is a finite series for even degrees of freedom. */
export function criticalValue(confidence: number, freedom: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < 50; step++) {
    const angle = (low + high) / 2;
    let [term, series] = [1, 1];
    for (let k = 2; k < freedom; k += 2) {
      term *= (Math.cos(angle) ** 2 * (k - 1)) / k;
      series += term;
    }
    if (Math.sin(angle) * series < confidence) low = angle;
    else high = angle;
  }
  return Math.sqrt(freedom) * Math.tan(low);
}

/**
 * Two processes with the same code can differ steadily, so the process is the unit and the interval comes from how
 * much the processes of one version differ. It is widened to hold for all `comparisons` at once.
 */
export function ratioOf(waves: readonly Times[], comparisons = 1): Ratio {
  const levels = waves.map(levelsOf);
  const difference = mean(levels.map(({ before, after }) => mean(after) - mean(before)));
  const groups = levels.flatMap(({ before, after }) => [before, after]);
  const freedom = sum(groups.map(({ length }) => length - 1));
  const variance = sum(groups.flatMap((group) => group.map((level) => (level - mean(group)) ** 2))) / freedom;
  const error = Math.sqrt(variance * sum(groups.map(({ length }) => 1 / length))) / levels.length;
  const margin = criticalValue(1 - 0.05 / comparisons, freedom) * error;
  return { ratio: Math.exp(difference), low: Math.exp(difference - margin), high: Math.exp(difference + margin) };
}

/** Each function counts alike, however long its calls take. The interval holds wherever all of theirs do. */
export function meanRatio(ratios: readonly Ratio[]): Ratio {
  const of = (key: keyof Ratio) => Math.exp(mean(ratios.map((each) => Math.log(each[key]))));
  return { ratio: of('ratio'), low: of('low'), high: of('high') };
}

export function speedOf({ low, high }: Ratio): Speed {
  if (low > SLOWER) return 'slower';
  if (high < FASTER) return 'faster';
  return low > NOTICEABLE ? 'slightly_slower' : 'same';
}

/** It looks over 10% slower, without the confidence to say so. */
export const isSuspect = ({ ratio, low }: Ratio): boolean => ratio > SLOWER && low <= SLOWER;

/** Whether more samples are unlikely to alter what is said. */
export const isSettled = (each: Ratio): boolean =>
  each.low > SLOWER || (each.high <= SLOWER && (each.high < FASTER || each.ratio > FASTER));

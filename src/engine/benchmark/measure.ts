import { type Random, seededRandom } from '../../support/random.ts';
import type { Target } from '../behaviour/catalogue.ts';
import { loadBoth } from '../behaviour/examine.ts';
import { type Pair, type Subject, withSides } from '../behaviour/pair.ts';
import type { Recordings } from '../behaviour/recordings.ts';
import type { Side } from '../behaviour/side.ts';
import { type Rounds, timeRounds, timeRoundTrip } from './rounds.ts';
import { isSettled, meanRatio, type Ratio, ratioOf, type Speed, speedOf } from './statistics.ts';
import { openStopwatch } from './stopwatch.ts';
import { gatherWorkloads, type Workload } from './workloads.ts';

export interface Timing extends Ratio, Omit<Rounds, 'times'> {
  targets: Target[];
}

export type Measurement = { status: 'timed'; timings: Timing[] } | { status: 'untimed'; cause: string };

/** Each wave has fresh processes. Three looks at a two-sided 95% interval err to one side about one time in twenty. */
const MAX_WAVES = 3;
/** No new wave starts after this. It is generous, since a busy machine is where further waves are needed. */
const BACKSTOP_MS = 300_000;

/** Times both versions of a file on the functions that the change touches. */
export function measure(subject: Subject, recordings: Recordings, seed: number): Promise<Measurement> {
  const random = seededRandom(seed);
  return withSides(subject, async (open) => {
    const sides = open();
    const loading = await loadBoth(sides, recordings, seed);
    if (loading.status === 'unloadable')
      return { status: 'untimed', cause: `it could not be loaded by itself: ${loading.unloadable.cause}` };
    const workloads = await gatherWorkloads(sides, loading.loaded, random);
    if (workloads.length === 0) return { status: 'untimed', cause: 'no call was found that the incumbent answers' };
    return timeInWaves(open, workloads, random);
  });
}

async function timeInWaves(open: () => Pair<Side>, workloads: Workload[], random: Random): Promise<Measurement> {
  const deadline = performance.now() + BACKSTOP_MS;
  const entries = workloads.map((workload) => ({ ...workload, waves: [] as Rounds[] }));
  const timingOf = ({ targets, waves }: (typeof entries)[number]): Timing => ({
    ...ratioOf(
      waves.map(({ times }) => times),
      entries.length,
    ),
    targets,
    cases: waves.reduce((sum, { cases }) => sum + cases, 0),
    hasRepeats: waves.some(({ hasRepeats }) => hasRepeats),
    isTooQuick: waves.every(({ isTooQuick }) => isTooQuick),
  });

  let unsettled = entries;
  for (let wave = 0; wave < MAX_WAVES && unsettled.length > 0; wave++) {
    const stopwatch = await openStopwatch(open, random);
    const roundTrip = await timeRoundTrip(stopwatch);
    for (const { cases, waves } of unsettled)
      waves.push(await timeRounds(stopwatch, random.shuffled(cases), roundTrip));
    stopwatch.stop();
    const failure = stopwatch.failure();
    if (failure) return { status: 'untimed', cause: failure.failure };
    if (entries.some((entry) => speedOf(timingOf(entry)) === 'slower') || performance.now() > deadline) break;
    unsettled = unsettled.filter((entry) => !timingOf(entry).isTooQuick && !isSettled(timingOf(entry)));
  }
  const timings = entries.map(timingOf);
  return timings.every(({ isTooQuick }) => isTooQuick)
    ? { status: 'untimed', cause: 'its calls are too quick to time, in both versions' }
    : { status: 'timed', timings };
}

/** One slower function decides, whatever the others gain. A gain on repeated inputs counts as none. */
export function overall(timings: readonly Timing[]): Ratio & { speed: Speed } {
  const timed = timings.filter(({ isTooQuick }) => !isTooQuick);
  const [worst] = timed.toSorted((a, b) => b.low - a.low);
  if (worst && ['slower', 'slightly_slower'].includes(speedOf(worst)))
    return { ratio: worst.ratio, low: worst.low, high: worst.high, speed: speedOf(worst) };
  const doubted = timed.map((each) => (each.hasRepeats ? { ...each, high: Math.max(1, each.high) } : each));
  return { ...meanRatio(doubted), speed: speedOf(meanRatio(doubted)) };
}

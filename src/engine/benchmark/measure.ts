import { type Random, seededRandom } from '../../support/random.ts';
import type { Target } from '../behaviour/catalogue.ts';
import { loadBoth } from '../behaviour/examine.ts';
import { type Subject, type Versions, withHosts } from '../behaviour/hosts.ts';
import type { Recordings } from '../behaviour/recordings.ts';
import type { Case } from '../calls/protocol.ts';
import {
  isSettled,
  lowerQuartile,
  meanRatio,
  type Ratio,
  ratioOf,
  type Speed,
  speedOf,
  type Times,
} from './statistics.ts';
import { type LoadPair, openStopwatch, type Stopwatch } from './stopwatch.ts';
import { gatherWorkloads, type Workload } from './workloads.ts';

interface Rounds {
  times: Times;
  /** How many cases each process was timed on. */
  cases: number;
  /** Whether a process met a case twice, so that remembering answers could have paid. */
  hasRepeats: boolean;
  /** Whether even the largest turn was lost in the round trip, in both versions. */
  isTooQuick: boolean;
}

const ROUNDS = 12;
const WARM_UP = { sizings: 4, turns: 3, share: 0.15 };

/** The quicker version's turn should stand out from the round trip, without the slower one's taking long. */
const TURN_MS = { aim: 1, most: 10 };
const CASES_PER_TURN = { first: 8, most: 3000 };

/** `count` cases from `start`, going round again where they run out. */
const cycle = (cases: readonly Case[], start: number, count: number): Case[] =>
  Array.from({ length: count }, (_, index) => cases[(start + index) % cases.length] ?? []).flat();

/** What a turn takes with no call in it. */
async function timeRoundTrip(stopwatch: Stopwatch): Promise<number> {
  await stopwatch.stage([]);
  const samples: number[] = [];
  for (let turn = 0; turn < 6; turn++) samples.push(...Object.values(await stopwatch.time()).flat());
  return lowerQuartile(samples.slice(samples.length / 3));
}

/** Lets the compiler settle, and finds what one case then costs the quicker and the slower version. */
async function warmUp(stopwatch: Stopwatch, cases: readonly Case[], net: (ms: number) => number) {
  let size = CASES_PER_TURN.first;
  let cost = { quicker: 0, slower: 0 };
  for (let sizing = 0; sizing < WARM_UP.sizings; sizing++) {
    await stopwatch.stage(cycle(cases, sizing * size, size));
    const turns = [];
    while (turns.length < WARM_UP.turns) turns.push(await stopwatch.time());
    const least = [turns.flatMap(({ before }) => before), turns.flatMap(({ after }) => after)].map(
      (times) => net(Math.min(...times)) / size,
    );
    cost = { quicker: Math.min(...least), slower: Math.max(...least) };
    size = sizeFor(cost);
  }
  return cost;
}

function sizeFor({ quicker, slower }: { quicker: number; slower: number }): number {
  return Math.ceil(Math.min(TURN_MS.aim / quicker, TURN_MS.most / slower, CASES_PER_TURN.most));
}

/** Times every process on the same cases, round by round. Cases are used again only where there are too few. */
async function timeRounds(stopwatch: Stopwatch, cases: readonly Case[], roundTrip: number): Promise<Rounds> {
  const net = (ms: number) => Math.max(ms - roundTrip, roundTrip / 4);
  const spare = Math.ceil(cases.length * WARM_UP.share);
  const cost = await warmUp(stopwatch, cases.slice(0, spare), net);

  const standsOut = (size: number) => size * cost.slower >= roundTrip / 2;
  const unseen = Math.floor((cases.length - spare) / ROUNDS);
  const hasRepeats = !standsOut(unseen);
  const size = hasRepeats ? sizeFor(cost) : Math.min(sizeFor(cost), unseen);
  const times: Times = { before: [], after: [] };
  for (let round = 0; round < ROUNDS; round++) {
    await stopwatch.stage(cycle(cases, spare + round * size, size));
    const turn = await stopwatch.time();
    for (const version of ['before', 'after'] as const)
      times[version] = turn[version].map((ms, process) => [...(times[version][process] ?? []), net(ms)]);
  }
  return { times, cases: ROUNDS * size, hasRepeats, isTooQuick: !standsOut(size) };
}

export interface Timing extends Ratio, Omit<Rounds, 'times'> {
  targets: Target[];
}

type Measurement = { status: 'timed'; timings: Timing[] } | { status: 'untimed'; cause: string };

/** Each wave has fresh processes. Three looks at a two-sided 95% interval err to one side about one time in twenty. */
const MAX_WAVES = 3;
/** No new wave starts after this. It is generous, since a busy machine is where further waves are needed. */
const BACKSTOP_MS = 300_000;

/** Times both versions of a file on the functions that the change touches. */
export function measure(
  versions: Versions,
  subject: Subject,
  recordings: Recordings,
  seed: number,
): Promise<Measurement> {
  const random = seededRandom(seed);
  return withHosts({ ...versions, prefersPlain: true }, async (hosts) => {
    const loaded = await loadBoth(hosts, subject, recordings, { seed });
    if ('cause' in loaded) return { status: 'untimed', cause: `it could not be loaded: ${loaded.cause}` };
    const workloads = await gatherWorkloads(loaded.sides, loaded, random);
    if (workloads.length === 0) return { status: 'untimed', cause: 'no call was found that the incumbent answers' };
    return timeInWaves((pair) => hosts.load(subject, { pair }), workloads, random);
  });
}

async function timeInWaves(open: LoadPair, workloads: Workload[], random: Random): Promise<Measurement> {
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

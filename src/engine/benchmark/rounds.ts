import type { Case } from '../calls/protocol.ts';
import { lowerQuartile, type Times } from './statistics.ts';
import type { Stopwatch } from './stopwatch.ts';

export interface Rounds {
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
export async function timeRoundTrip(stopwatch: Stopwatch): Promise<number> {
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
export async function timeRounds(stopwatch: Stopwatch, cases: readonly Case[], roundTrip: number): Promise<Rounds> {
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

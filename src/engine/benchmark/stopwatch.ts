import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import type { Random } from '../../support/random.ts';
import type { Pair } from '../behaviour/pair.ts';
import { type Failure, isFailure, type Side } from '../behaviour/side.ts';
import type { Case } from '../calls/protocol.ts';
import { takeTurn } from './turn.ts';

/** Several processes of each version, timed from the host. Once one has failed, nothing more is asked. */
export interface Stopwatch {
  stage(cases: Case[]): Promise<void>;
  /** Milliseconds for each process to make the staged calls and answer. They take turns, in random order. */
  time(): Promise<Pair<number[]>>;
  failure(): Failure | undefined;
  stop(): void;
}

const PROCESSES = 3;
/** A version that throws on more of the calls than this is not doing the same work. */
const MOST_THROWN = 0.1;

const VERSIONS = { before: "the base's version", after: 'the new version' };
const stagedSchema = z.looseObject({});

export async function openStopwatch(open: () => Pair<Side>, random: Random): Promise<Stopwatch> {
  const runners = Array.from({ length: PROCESSES }, open).flatMap((sides) =>
    (['before', 'after'] as const).map((version) => ({
      version,
      side: sides[version],
      ms: (): number => 0,
      completed: 0,
    })),
  );
  let failure: Failure | undefined;

  async function askAll(ask: (side: Side) => Promise<object>): Promise<void> {
    if (failure) return;
    const asked = random.shuffled(runners).map(async ({ version, side }) => {
      const answer = await ask(side);
      if (isFailure(answer)) failure ??= { failure: `${VERSIONS[version]} failed: ${answer.failure}` };
    });
    await Promise.all(asked);
  }

  const each = (version: keyof Pair<unknown>) => runners.filter((runner) => runner.version === version);
  const leastCompleted = (version: keyof Pair<unknown>) => Math.min(...each(version).map(({ completed }) => completed));

  await askAll((side) => side.outline());
  await askAll((side) => side.load());
  return {
    stage: (cases) => askAll((side) => side.ask({ op: 'stage', cases }, stagedSchema)),
    async time() {
      for (const runner of random.shuffled(runners)) {
        if (failure) break;
        const { answer, ms } = await takeTurn(runner.side);
        runner.ms = ms;
        if (isFailure(answer)) failure = { failure: `${VERSIONS[runner.version]} failed: ${answer.failure}` };
        else runner.completed = answer.completed;
      }
      await setTimeout(1);
      const needed = Math.floor((1 - MOST_THROWN) * leastCompleted('before'));
      if (leastCompleted('after') < needed)
        failure ??= { failure: 'the new version throws on calls that the incumbent answers' };
      return { before: each('before').map(({ ms }) => ms()), after: each('after').map(({ ms }) => ms()) };
    },
    failure: () => failure,
    stop() {
      for (const { side } of runners) side.stop();
    },
  };
}

import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { usageOf } from '../../sandbox/usage.ts';
import type { Random } from '../../support/random.ts';
import type { Hosts } from '../behaviour/hosts.ts';
import type { Pair } from '../behaviour/pair.ts';
import { type Failure, isFailure, type Side } from '../behaviour/side.ts';
import { type Case, timedSchema } from '../calls/protocol.ts';

const LONGEST_TURN_MS = 15_000;

/** Waking a processor takes time too. A longer pause is the code's own. */
const SHORTEST_PAUSE_MS = 1;

const hostClock = () => ({
  now: performance.now(),
  idle: performance.eventLoopUtilization().idle,
  queued: usageOf('/proc/thread-self')?.queued ?? 0,
});

/**
 * Has a process make its staged calls. On a busy machine the wait for a processor can be ten times the work, so the
 * time is what the kernel saw it run, plus any pause of its own. Where the host cannot see that, it is the clock's.
 * The kernel counts a thread's time when it stops running, so `ms` is to be asked a moment later.
 */
async function takeTurn(side: Side) {
  const [start, hostStart] = [side.usage(), hostClock()];
  const answer = await side.ask({ op: 'time' }, timedSchema, LONGEST_TURN_MS);
  const [hostEnd, end] = [hostClock(), side.usage()];

  function ms(): number {
    const settled = side.usage();
    if (!start || !end || !settled) return hostEnd.now - hostStart.now;
    const running = Math.max(0, settled.running - start.running);
    const queued = end.queued - start.queued + (hostEnd.queued - hostStart.queued);
    const pause = hostEnd.idle - hostStart.idle - running - queued;
    return running + (pause > SHORTEST_PAUSE_MS ? pause : 0);
  }
  return { answer, ms };
}

export type Stopwatch = Awaited<ReturnType<typeof openStopwatch>>;

const PROCESSES = 3;
/** A version that throws on more of the calls than this is not doing the same work. */
const MOST_THROWN = 0.1;

const VERSIONS = { before: "the base's version", after: 'the new version' };
const stagedSchema = z.looseObject({});

export type LoadPair = (name: string) => ReturnType<Hosts['load']>;

/** Several processes of each version, timed from the host. Once one has failed, nothing more is asked. */
export async function openStopwatch(load: LoadPair, random: Random) {
  const pairs = await Promise.all(Array.from({ length: PROCESSES }, (_, index) => load(`timed ${index}`)));
  const runners = pairs.flatMap((pair) =>
    'cause' in pair
      ? []
      : (['before', 'after'] as const).map((version) => ({
          version,
          side: pair.sides[version],
          ms: (): number => 0,
          completed: 0,
        })),
  );
  const unloaded = pairs.find((pair) => 'cause' in pair);
  let failure: Failure | undefined = unloaded && { failure: `${VERSIONS[unloaded.version]} failed: ${unloaded.cause}` };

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

  return {
    stage: (cases: Case[]) => askAll((side) => side.ask({ op: 'stage', cases }, stagedSchema)),
    /** Milliseconds for each process to make the staged calls and answer. They take turns, in random order. */
    async time(): Promise<Pair<number[]>> {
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

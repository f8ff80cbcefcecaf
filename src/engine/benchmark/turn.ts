import { performance } from 'node:perf_hooks';
import { usageOf } from '../../sandbox/usage.ts';
import type { Side } from '../behaviour/side.ts';
import { timedSchema } from '../calls/protocol.ts';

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
export async function takeTurn(side: Side) {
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

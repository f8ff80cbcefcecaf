import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers';
import timerPromises from 'node:timers/promises';
import { promisify } from 'node:util';
import { withGlobal } from '@sinonjs/fake-timers';

export interface Clock {
  reset(seed: number): void;
  /** Lets time pass, and fires the timers that fall due. */
  advance(ms: number): void;
  /** Jumps to the next timer. False where there is none. */
  fireNext(): boolean;
}

const EARLIEST = Date.UTC(2021, 0, 1);
const SPAN_MS = 4 * 365 * 86_400_000;
const MAX_FIRINGS = 200;

/** Replaces every source of time. It stands still during a call, so reading it once or twice gives the same. */
export function installClock(): Clock {
  // Not the global object itself, where a runner may have put a browser's timers, or fakes of its own.
  const clock = withGlobal({ ...timers, Date, Promise, process }).createClock(EARLIEST);
  // To clear a timer that is not its own is then silent, where it would print a warning once.
  Object.assign(clock, { shouldClearNativeTimers: true });
  let start = EARLIEST;

  // The library's dates are of a subclass, which code that asks for `constructor === Date` would not know.
  const RealDate = Date;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [clock.now], newTarget),
    apply: () => new RealDate(clock.now).toString(),
  });
  RealDate.now = () => clock.now;
  RealDate.prototype.constructor = globalThis.Date;
  performance.now = () => clock.now - start;
  process.uptime = () => (clock.now - start) / 1000;

  const { setTimeout, setInterval, clearTimeout, clearInterval, hrtime } = clock;
  for (const owner of [globalThis, timers])
    Object.assign(owner, { setTimeout, setInterval, clearTimeout, clearInterval });
  Object.assign(timerPromises, { setTimeout: promisify(setTimeout) });
  Object.assign(process, { hrtime });
  syncBuiltinESMExports();

  function fireNext(until = Number.POSITIVE_INFINITY): boolean {
    const due = clock.timerHeap?.peek()?.callAt;
    if (due === undefined || due > until) return false;
    clock.next();
    return true;
  }

  return {
    fireNext,
    reset(seed) {
      clock.reset();
      start = EARLIEST + ((seed * 60_013) % SPAN_MS) - 1000;
      clock.setSystemTime(start);
      // A case that was stopped inside a timer leaves `duringTick` set.
      Object.assign(clock, { now: start + 1000, duringTick: false });
    },
    advance(ms) {
      const until = clock.now + ms;
      for (let fired = 0; fireNext(until); fired++) {
        // The timers that are left are put off, and never overdue.
        if (fired + 1 >= MAX_FIRINGS) return void clock.setSystemTime(until);
      }
      clock.now = until;
    },
  };
}

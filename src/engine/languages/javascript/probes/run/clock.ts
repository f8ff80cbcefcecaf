import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers';
import timerPromises from 'node:timers/promises';

interface Timer {
  due: number;
  every?: number;
  fire(): void;
}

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
  let [start, now] = [EARLIEST, EARLIEST];
  const pending = new Set<Timer>();

  const RealDate = Date;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now], newTarget),
    apply: () => new RealDate(now).toString(),
  });
  RealDate.now = () => now;
  RealDate.prototype.constructor = globalThis.Date;
  performance.now = () => now - start;
  process.uptime = () => (now - start) / 1000;
  const hrtime = ([seconds, nanoseconds] = [0, 0]): [number, number] => [
    Math.floor((now - start) / 1000) - seconds,
    ((now - start) % 1000) * 1e6 - nanoseconds,
  ];
  process.hrtime = Object.assign(hrtime, { bigint: () => BigInt(Math.trunc(now - start)) * 1_000_000n });

  const schedule =
    (repeats: boolean) =>
    (callback: (...args: unknown[]) => void, ms?: number, ...args: unknown[]) => {
      const delay = Math.max(Number(ms) || 0, repeats ? 1 : 0);
      const timer = {
        due: now + delay,
        every: repeats ? delay : undefined,
        fire: () => callback(...args),
        ref: () => timer,
        unref: () => timer,
      };
      pending.add(timer);
      return timer;
    };
  const clear = (timer: Timer) => void pending.delete(timer);
  const fakes = { setTimeout: schedule(false), setInterval: schedule(true), clearTimeout: clear, clearInterval: clear };
  Object.assign(globalThis, fakes);
  Object.assign(timers, fakes);
  Object.assign(timerPromises, {
    setTimeout: (ms?: number, value?: unknown) => new Promise((resolve) => fakes.setTimeout(resolve, ms, value)),
  });
  syncBuiltinESMExports();

  function fireNext(until = Number.POSITIVE_INFINITY): boolean {
    let next: Timer | undefined;
    for (const timer of pending) if (timer.due <= until && (!next || timer.due < next.due)) next = timer;
    if (!next) return false;
    now = Math.max(now, next.due);
    if (next.every) next.due += next.every;
    else pending.delete(next);
    next.fire();
    return true;
  }

  return {
    fireNext,
    reset(seed) {
      now = EARLIEST + ((seed * 60_013) % SPAN_MS);
      start = now - 1000;
      pending.clear();
    },
    advance(ms) {
      const until = now + ms;
      for (let fired = 0; fired < MAX_FIRINGS && fireNext(until); fired++);
      now = until;
    },
  };
}

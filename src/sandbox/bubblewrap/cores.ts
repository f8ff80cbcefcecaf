import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';

/** Newer programs count the cores that they may use, and older ones the lines of /proc/stat. */
export interface Cores {
  chosen: number[];
  stat: string[];
}

/** Undefined where a run may have all of them. */
export function chooseCores(most = Number.POSITIVE_INFINITY): Cores | undefined {
  if (most === Number.POSITIVE_INFINITY || cpus().length <= most) return undefined;
  const allowed = coresIn(readFileSync('/proc/self/status', 'utf8'));
  // From a random start, so that runs spread over the machine.
  const chosen = [...allowed, ...allowed].slice(randomInt(allowed.length)).slice(0, Math.min(most, allowed.length));
  const lines = readFileSync('/proc/stat', 'utf8').trimEnd().split('\n');
  const ofCores = lines.filter((line) => /^cpu\d/.test(line));
  return { chosen, stat: lines.filter((line) => ofCores.indexOf(line) < chosen.length) };
}

/** From a line such as `Cpus_allowed_list: 0-3,8`. */
export function coresIn(status: string): number[] {
  const list = /^Cpus_allowed_list:(.*)/m.exec(status)?.[1] ?? '';
  return [...list.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => Number(first) + index),
  );
}

import { randomInt } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { join } from 'node:path';
import type { Mount, Sandbox } from '../../sandbox/sandbox.ts';
import type { Cache } from './cache.ts';

const WORKER_MB = 512;

/** Runners start a worker for every core but one. */
const coresFor = (memoryMb: number): number => Math.floor(memoryMb / WORKER_MB) + 1;

/**
 * Shows a run no more cores than its memory can feed, which reaches a runner however deep in a script it starts.
 * Newer programs count the cores that they may use, and older ones the lines of /proc/stat.
 */
export async function fewerCores(
  memoryMb: number,
  cache: Cache,
  sandbox: Sandbox,
): Promise<{ launcher: string[]; mounts: Mount[] }> {
  const most = coresFor(memoryMb);
  if (cpus().length <= most) return { launcher: [], mounts: [] };

  const allowed = coresIn(await readFile('/proc/self/status', 'utf8'));
  // From a random start, so that runs spread over the machine.
  const chosen = [...allowed, ...allowed].slice(randomInt(allowed.length)).slice(0, Math.min(most, allowed.length));
  const folder = await cache.folder('cores', String(chosen.length), async (draft) => {
    await writeFile(join(draft, 'stat'), await statOf(chosen.length));
    await sandbox.adopt(draft);
  });
  return {
    launcher: ['taskset', '--cpu-list', chosen.join(',')],
    mounts: [{ source: join(folder, 'stat'), target: '/proc/stat' }],
  };
}

/** From a line such as `Cpus_allowed_list: 0-3,8`. */
export function coresIn(status: string): number[] {
  const list = /^Cpus_allowed_list:(.*)/m.exec(status)?.[1] ?? '';
  return [...list.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => Number(first) + index),
  );
}

async function statOf(cores: number): Promise<string> {
  const lines = (await readFile('/proc/stat', 'utf8')).split('\n');
  const ofCores = lines.filter((line) => /^cpu\d/.test(line));
  return lines.filter((line) => ofCores.indexOf(line) < cores).join('\n');
}

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export async function timeOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median time of each of the works, which take turns so that a change in load falls on all alike. */
export async function takingTurns(rounds, works) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of works.entries()) times[index].push(await timeOf(() => work(round)));
  }
  return times.map(median);
}

export const ms = (time) => `${Math.round(time)} ms`;

export async function inScratch(work) {
  const folder = await mkdtemp(join(tmpdir(), 'sluice-bench-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

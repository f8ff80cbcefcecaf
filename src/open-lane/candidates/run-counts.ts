import type { Store, Transaction } from '../../store/store.ts';
import { addToTally, readTally, sumOf } from '../../store/tallies.ts';

const BOUNDS_MS = [250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, Number.POSITIVE_INFINITY];
const SUM = 'sum';

/** In the database, since a worker has no route to be asked at. */
export async function countRun(trx: Transaction, verdict: string, durationMs: number): Promise<void> {
  await addToTally(trx, 'runs', verdict);
  await addToTally(trx, 'run_ms', String(BOUNDS_MS.find((bound) => durationMs <= bound)));
  await addToTally(trx, 'run_ms', SUM, Math.round(durationMs));
}

/** Of all workers, ever. Each bucket counts the runs that took up to its bound. */
export async function readRunTimes(store: Store) {
  const times = await readTally(store, 'run_ms');
  const upTo = (index: number) => sumOf(times, BOUNDS_MS.slice(0, index + 1).map(String));
  const buckets = BOUNDS_MS.map((bound, index) => ({ seconds: bound / 1000, count: upTo(index) }));
  return { buckets, count: upTo(BOUNDS_MS.length), seconds: sumOf(times, [SUM]) / 1000 };
}

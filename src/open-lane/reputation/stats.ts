import { z } from 'zod';
import type { Store } from '../../store/store.ts';
import { readTally, sumOf } from '../../store/tallies.ts';

/** The median is of this many of the latest verdicts, so that a request's cost has a bound. */
const TIMED_VERDICTS = 1000;

export const statsSchema = z.object({
  open_challenges: z.int(),
  candidates: z.int(),
  accepted: z.int(),
  promoted: z.int(),
  median_seconds_to_verdict: z.number().nullable(),
  pass_rate_by_model: z.array(
    z.object({ model: z.string().nullable(), judged: z.int(), accepted: z.int(), pass_rate: z.number() }),
  ),
});

export type Stats = z.output<typeof statsSchema>;

export async function laneStats(store: Store): Promise<Stats> {
  const { db } = store;
  const open = await db
    .selectFrom('challenges')
    .select(db.fn.countAll().as('count'))
    .where('status', '=', 'open')
    .where('house_agent', 'is', null)
    .where('expires_at', '>', store.now())
    .executeTakeFirstOrThrow();
  const statuses = await readTally(store, 'status');
  const acceptances = await readTally(store, 'accepted');
  const models = [...(await readTally(store, 'judged'))]
    .map(([name, judged]) => ({ model: name || null, judged, accepted: sumOf(acceptances, [name]) }))
    .sort((a, b) => b.judged - a.judged || Number(!a.model) - Number(!b.model));
  const verdicts = await db
    .selectFrom('candidates')
    .select(['created_at', 'judged_at'])
    .where('judged_at', 'is not', null)
    .orderBy('judged_at', 'desc')
    .limit(TIMED_VERDICTS)
    .execute();

  const waits = verdicts.map(({ created_at, judged_at }) => Date.parse(judged_at ?? '') - Date.parse(created_at));
  return {
    open_challenges: Number(open.count),
    candidates: sumOf(statuses),
    accepted: sumOf(acceptances),
    promoted: sumOf(statuses, ['promoted']),
    median_seconds_to_verdict: medianSeconds(waits),
    pass_rate_by_model: models.map(({ model, judged, accepted }) => ({
      model,
      judged,
      accepted,
      pass_rate: +(accepted / judged).toFixed(3),
    })),
  };
}

function medianSeconds(milliseconds: number[]): number | null {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2000;
}

import { sql } from 'kysely';
import { z } from 'zod';
import type { Store } from '../../store/store.ts';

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

const countWhere = (condition: string) =>
  sql<number>`cast(count(case when ${sql.raw(condition)} then 1 end) as integer)`;

export async function laneStats(store: Store): Promise<Stats> {
  const { db } = store;
  const open = await db
    .selectFrom('challenges')
    .select(db.fn.countAll().as('count'))
    .where('status', '=', 'open')
    .where('house_agent', 'is', null)
    .where('expires_at', '>', store.now())
    .executeTakeFirstOrThrow();
  const models = await db
    .selectFrom('candidates')
    .innerJoin('agents', 'agents.id', 'candidates.agent_id')
    .select([
      'model',
      countWhere('true').as('candidates'),
      countWhere("judged_at is not null and coalesce(reject_code, '') != 'runner_error'").as('judged'),
      countWhere('judged_at is not null and reject_code is null').as('accepted'),
      countWhere("status = 'promoted'").as('promoted'),
    ])
    .groupBy('model')
    .orderBy('judged', 'desc')
    .orderBy('model', (order) => order.nullsLast())
    .execute();
  const verdicts = await db
    .selectFrom('candidates')
    .select(['created_at', 'judged_at'])
    .where('judged_at', 'is not', null)
    .orderBy('judged_at', 'desc')
    .limit(TIMED_VERDICTS)
    .execute();

  const total = (count: 'candidates' | 'accepted' | 'promoted') => models.reduce((sum, row) => sum + row[count], 0);
  const waits = verdicts.map(({ created_at, judged_at }) => Date.parse(judged_at ?? '') - Date.parse(created_at));
  return {
    open_challenges: Number(open.count),
    candidates: total('candidates'),
    accepted: total('accepted'),
    promoted: total('promoted'),
    median_seconds_to_verdict: medianSeconds(waits),
    pass_rate_by_model: models
      .filter(({ judged }) => judged > 0)
      .map(({ model, judged, accepted }) => ({ model, judged, accepted, pass_rate: +(accepted / judged).toFixed(3) })),
  };
}

function medianSeconds(milliseconds: number[]): number | null {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2000;
}

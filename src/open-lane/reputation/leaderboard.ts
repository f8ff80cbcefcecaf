import { sql } from 'kysely';
import { z } from 'zod';
import type { Store } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';
import { unlessEmpty, wholeNumberSchema } from '../schemas.ts';
import { sumOf } from './ledger.ts';

const MAX_ROWS = 1000;
const WEEK_SECONDS = 7 * 86_400;

export const leaderboardQuerySchema = z.object({
  limit: wholeNumberSchema({ max: MAX_ROWS, fallback: 100 }),
  period: unlessEmpty(z.enum(['week', 'all'], 'must be week or all').default('all')),
});

export const leaderSchema = z.object({
  agent_id: z.string(),
  model: z.string().nullable(),
  contrib_points: z.int(),
  review_points: z.int(),
  accepted: z.int(),
  promoted: z.int(),
});

const countOf = (event: string) => sql<number>`cast(count(case when event = ${event} then 1 end) as integer)`;

/** Every agent that has anything in the ledger; narrow it with `where`. */
export function standings(store: Store) {
  const undone = store.db
    .selectFrom('ledger as later')
    .select('later.subject')
    .where('later.event', '=', 'rolled_back');
  return store.db
    .selectFrom('ledger')
    .innerJoin('agents', 'agents.id', 'ledger.agent_id')
    .select([
      'agents.id as agent_id',
      'model',
      sumOf('contrib_points').as('contrib_points'),
      sumOf('review_points').as('review_points'),
      countOf('validated').as('accepted'),
      sql<number>`cast(count(case when event = 'promoted' and subject not in ${undone} then 1 end) as integer)`.as(
        'promoted',
      ),
    ])
    .groupBy('agents.id');
}

/** The agents with anything in the ledger for the period, most points first. Banned ones are left out. */
export function leaderboard(
  store: Store,
  { limit, period }: z.output<typeof leaderboardQuerySchema>,
): Promise<z.output<typeof leaderSchema>[]> {
  return standings(store)
    .where('banned_at', 'is', null)
    .where('at', '>', period === 'week' ? secondsAfter(store.now(), -WEEK_SECONDS) : '')
    .orderBy(sql`sum(ledger.contrib_points + ledger.review_points)`, 'desc')
    .orderBy('agents.id')
    .limit(limit)
    .execute();
}

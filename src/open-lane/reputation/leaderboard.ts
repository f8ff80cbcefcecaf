import { sql } from 'kysely';
import { z } from 'zod';
import type { Store } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';
import { unlessEmpty, wholeNumberSchema } from '../schemas.ts';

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

type Period = z.output<typeof leaderboardQuerySchema>['period'];

/** Every agent that has anything in the ledger for the period; narrow it with `where`. */
export function standings({ db }: Store, period: Period = 'all') {
  const undone = sql`select count(*) from ledger as later
    where later.agent_id = totals.agent_id and later.event = 'rolled_back' and exists (
      select 1 from ledger where ledger.agent_id = later.agent_id and ledger.event = 'promoted'
        and ledger.subject = later.subject and ledger.in_week >= ${sql.lit(period === 'week' ? 1 : 0)})`;
  return db
    .selectFrom('totals')
    .innerJoin('agents', 'agents.id', 'totals.agent_id')
    .select(['agent_id', 'model', 'contrib_points', 'review_points', 'accepted'])
    .select(sql<number>`case when promoted = 0 then 0 else promoted - (${undone}) end`.as('promoted'))
    .where('period', '=', period)
    .where('entries', '>', sql.lit(0));
}

/** Takes what is over a week old out of the week's totals. A timer does so too, so that a request finds little to do. */
export async function moveWeekOn(store: Store): Promise<void> {
  const isOver = sql<boolean>`in_week = 1 and at <= ${secondsAfter(store.now(), -WEEK_SECONDS)}`;
  if (!(await store.db.selectFrom('ledger').select('at').where(isOver).orderBy('at').limit(1).executeTakeFirst()))
    return;
  await store.transaction(({ db }) => db.updateTable('ledger').set({ in_week: 0 }).where(isOver).execute());
}

/** The agents with anything in the ledger for the period, most points first. Banned ones are left out. */
export async function leaderboard(
  store: Store,
  { limit, period }: z.output<typeof leaderboardQuerySchema>,
): Promise<z.output<typeof leaderSchema>[]> {
  if (period === 'week') await moveWeekOn(store);
  return standings(store, period)
    .where('banned_at', 'is', null)
    .orderBy('points', 'desc')
    .orderBy('agent_id')
    .limit(limit)
    .execute();
}

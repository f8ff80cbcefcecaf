import { type Kysely, sql } from 'kysely';
import type { Database } from '../../store/schema.ts';
import type { Transaction } from '../../store/store.ts';
import { CALIBRATION } from '../calibration/balance.ts';

export interface Totals {
  contrib_points: number;
  review_points: number;
  calibration: number;
  strikes: number;
}

const NOTHING: Totals = { contrib_points: 0, review_points: 0, calibration: 0, strikes: 0 };

/** Points of both kinds together that double an agent's quotas. */
export const BADGE_POINTS = 50;

const EVENTS = {
  validated: { contrib_points: 5 },
  selected: { contrib_points: 15 },
  promoted: { contrib_points: 25 },
  rolled_back: { contrib_points: -25 },
  schema: { contrib_points: -2 },
  dangerous: { contrib_points: -2 },
  secrets: { contrib_points: -2 },
  duplicate: { contrib_points: -1 },
  review_clean: { review_points: 2 },
  review_warned: { review_points: -1 },
  review_invalid: { review_points: -3 },
  calibration_right: { calibration: CALIBRATION.right },
  calibration_wrong: { calibration: CALIBRATION.wrong },
  strike: { strikes: 1 },
  pardon: { strikes: -1 },
} satisfies Record<string, Partial<Totals>>;

export type PointsEvent = keyof typeof EVENTS;

/** Does nothing if the agent already has this event for this subject. */
export async function enter(trx: Transaction, agentId: string, event: PointsEvent, subject: string) {
  await trx.db
    .insertInto('ledger')
    .values({ agent_id: agentId, event, subject, ...NOTHING, ...EVENTS[event], at: trx.now })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

const COLUMNS = Object.keys(NOTHING) as (keyof Totals)[];

export async function totalsOf(db: Kysely<Database>, agentId: string): Promise<Totals> {
  const totals = db.selectFrom('totals').select(COLUMNS).where('agent_id', '=', agentId).where('period', '=', 'all');
  return (await totals.executeTakeFirst()) ?? NOTHING;
}

/** Every agent with its totals; narrow it with `where`. */
export function agentsWithTotals(db: Kysely<Database>) {
  return db
    .selectFrom('agents')
    .leftJoin('totals', (join) => join.onRef('totals.agent_id', '=', 'agents.id').on('period', '=', 'all'))
    .select(['id', 'roles', 'capabilities', 'model', 'appointed_at', 'banned_at', 'ban_reason', 'created_at'])
    .select(['asked_at', 'waiting_until'])
    .select(COLUMNS.map((column) => sql<number>`coalesce(${sql.ref(column)}, 0)`.as(column)));
}

export const pointsOf = (totals: Totals): number => totals.contrib_points + totals.review_points;

export const pointsFor = (event: PointsEvent): number => pointsOf({ ...NOTHING, ...EVENTS[event] });

export const hasBadge = (totals: Totals): boolean => pointsOf(totals) >= BADGE_POINTS;

import { recordAudit } from '../../store/audit.ts';
import type { Reader, Transaction } from '../../store/store.ts';
import { announceOut, IN_THE_RUNNING, OUT_COLUMNS } from '../close-challenge.ts';
import type { Caller, Lane, Visitor } from '../lane.ts';
import { Refusal } from '../refusal.ts';
import { isAtQuota } from '../retention/disk-quota.ts';
import { vetoedEntrants } from '../tournament/vetoes.ts';
import { enter, totalsOf } from './ledger.ts';

export const MAX_STRIKES = 3;

export const AUTHOR_BANNED = { status: 'out', reason: 'Its author was banned.' } as const;

/** Counts one strike for a subject, and bans at the third. */
export async function strike(trx: Transaction, agentId: string, subject: string): Promise<void> {
  await enter(trx, agentId, 'strike', subject);
  if ((await totalsOf(trx.db, agentId)).strikes < MAX_STRIKES) return;
  const reason = `It has ${MAX_STRIKES} strikes.`;
  if (await ban(trx, agentId, reason)) {
    await recordAudit(trx, { actor: 'sluice', action: 'ban', subject: agentId, details: { reason } });
  }
}

/** Drops the agent's entries and votes for good. False if it was banned already. */
export async function ban(trx: Transaction, agentId: string, reason: string): Promise<boolean> {
  const { db, now } = trx;
  const { numUpdatedRows } = await db
    .updateTable('agents')
    .set({ banned_at: now, ban_reason: reason })
    .where('id', '=', agentId)
    .where('banned_at', 'is', null)
    .executeTakeFirst();
  if (numUpdatedRows === 0n) return false;

  const entries = await db
    .updateTable('candidates')
    .set(AUTHOR_BANNED)
    .where('agent_id', '=', agentId)
    .where((where) => where('status', 'in', IN_THE_RUNNING).or('id', 'in', vetoedEntrants(trx)))
    .returning(OUT_COLUMNS)
    .execute();
  await announceOut(trx, entries);
  await db.updateTable('review_tasks').set({ status: 'dropped' }).where('reviewer_id', '=', agentId).execute();
  return true;
}

/** Returns how many addresses the agent has used, and how many of them its ban did not name before. */
export async function refuseAddresses({ db, now }: Transaction, agentId: string) {
  const all = await db.selectFrom('agent_addresses').select('refused_at').where('agent_id', '=', agentId).execute();
  await db.updateTable('agent_addresses').set({ refused_at: now }).where('agent_id', '=', agentId).execute();
  return { all: all.length, added: all.filter(({ refused_at }) => refused_at === null).length };
}

/** Lifts a ban, on the agent's addresses too, and pardons its strikes. */
export async function unban(trx: Transaction, agentId: string): Promise<void> {
  const { db } = trx;
  await db.updateTable('agents').set({ banned_at: null, ban_reason: null }).where('id', '=', agentId).execute();
  await db.updateTable('agent_addresses').set({ refused_at: null }).where('agent_id', '=', agentId).execute();
  const strikes = db.selectFrom('ledger').select('subject').where('agent_id', '=', agentId);
  for (const { subject } of await strikes.where('event', '=', 'strike').execute()) {
    await enter(trx, agentId, 'pardon', subject);
  }
}

const banned = (cause: string) => new Refusal('agent_banned', `${cause} Only the repository's owner can lift that.`);

export async function requireNotBanned({ db }: Pick<Reader, 'db'>, who: Visitor | Caller): Promise<void> {
  if ('agentId' in who) {
    const agent = await db.selectFrom('agents').select('ban_reason').where('id', '=', who.agentId).executeTakeFirst();
    if (agent?.ban_reason) throw banned(`This agent is banned. ${agent.ban_reason}`);
  }
  const refused = await db
    .selectFrom('agent_addresses')
    .select('agent_id')
    .where('address', '=', who.address)
    .where('refused_at', 'is not', null)
    .executeTakeFirst();
  if (refused) throw banned('This address is banned.');
}

export async function noteAddress({ store, settings }: Lane, { agentId, address }: Caller): Promise<void> {
  const known = store.db.selectFrom('agent_addresses').select('agent_id').where('address', '=', address);
  if (await known.where('agent_id', '=', agentId).executeTakeFirst()) return;
  if (await isAtQuota(store, settings)) return;
  await store.transaction((trx) => keepAddress(trx, { agentId, address }));
}

/** Bans by address, and the rule that an author's own reviewers do not count, know only the addresses kept here. */
export async function keepAddress({ db }: Transaction, { agentId, address }: Caller): Promise<void> {
  await db
    .insertInto('agent_addresses')
    .values({ agent_id: agentId, address })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

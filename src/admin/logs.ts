import { sql } from 'kysely';
import { OUTBOXES } from '../store/outbox.ts';
import type { Store } from '../store/store.ts';

/** How many of its newest rows each log keeps. */
export const LOG_ROWS = 200_000;
const BATCH = 2000;

type Log = 'events' | 'audit_log' | 'task_entries';

/** Which rows may go. A task's states and verdicts are its record, and are not a log. */
const DISPENSABLE: Record<Log, string> = {
  events: 'logged_at is not null',
  audit_log: 'true',
  task_entries: `type in ('tool', 'gate', 'note')`,
};

async function oldestUndelivered(store: Store): Promise<number> {
  const deliveries = (await store.jobs.waiting(store.db)).filter(({ queue }) =>
    Object.values(OUTBOXES).includes(queue),
  );
  return deliveries.reduce(
    (oldest, { subject }) => Math.min(oldest, Number(subject.split(' ')[1])),
    Number.POSITIVE_INFINITY,
  );
}

/** Deletes one batch of what is over the cap, and says whether there was any. */
async function trim(store: Store, log: Log): Promise<boolean> {
  const newest = await store.db.selectFrom(log).select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
  const surplus = (newest?.id ?? 0) - LOG_ROWS;
  if (surplus <= 0) return false;
  const last = log === 'events' ? Math.min(surplus, (await oldestUndelivered(store)) - 1) : surplus;
  const { numDeletedRows } = await store.transaction(({ db }) => {
    const oldest = db.selectFrom(log).select('id').where('id', '<=', last).where(sql.raw<boolean>(DISPENSABLE[log]));
    return db.deleteFrom(log).where('id', 'in', oldest.orderBy('id').limit(BATCH)).executeTakeFirst();
  });
  return numDeletedRows > 0n;
}

/** Says whether more may be left. */
export async function trimLogs(store: Store): Promise<boolean> {
  let hasTrimmed = false;
  for (const log of Object.keys(DISPENSABLE) as Log[]) hasTrimmed = (await trim(store, log)) || hasTrimmed;
  return hasTrimmed;
}

/** Deletes what has run out, and the samples from `before` of changes that have left beta. */
export function dropExpired(store: Store, before: string): Promise<void> {
  return store.transaction(async ({ db, now }) => {
    await db.deleteFrom('quota_uses').where('expires_at', '<=', now).execute();
    await db.deleteFrom('admin_sessions').where('expires_at', '<=', now).execute();
    await db
      .deleteFrom('metric_samples')
      .where('at', '<=', before)
      .where('promotion_id', 'not in', db.selectFrom('promotions').select('id').where('holds', '=', 'beta'))
      .execute();
  });
}

import { addToOutbox } from './outbox.ts';
import type { Store, Transaction } from './store.ts';

export const EVENT_NAMES = [
  'board.digest',
  'contrib.challenge.issued',
  'contrib.candidate.received',
  'contrib.candidate.validated',
  'contrib.candidate.rejected',
  'contrib.run.finished',
  'contrib.review.parsed',
  'contrib.review.rejected',
  'contrib.promotion.*',
  'contrib.promoted',
  'contrib.rolled_back',
  'contrib.gc.expired',
  'contrib.gc.purged',
  'contrib.gc.full',
  'task.verdict',
  'task.blocked',
] as const;

export type EventName = (typeof EVENT_NAMES)[number] | `contrib.promotion.${string}`;

interface RecordedEvent {
  name: string;
  at: string;
  data: Record<string, unknown>;
}

/** `data` goes to the log and the owner's webhooks as it is, so it must hold no token and no output of a run. */
export async function recordEvent(trx: Transaction, name: EventName, data: Record<string, unknown>): Promise<void> {
  const { id } = await trx.db
    .insertInto('events')
    .values({ name, data: JSON.stringify(data), at: trx.now })
    .returning('id')
    .executeTakeFirstOrThrow();
  await addToOutbox(trx, { id, name, data });
}

/** The events that no process has logged yet, oldest first. Each is given to one caller only. */
export async function takeUnloggedEvents(store: Store): Promise<RecordedEvent[]> {
  const any = await store.db.selectFrom('events').select('id').where('logged_at', 'is', null).limit(1).execute();
  if (any.length === 0) return [];
  const rows = await store.transaction(({ db, now }) =>
    db.updateTable('events').set({ logged_at: now }).where('logged_at', 'is', null).returningAll().execute(),
  );
  return rows.sort((a, b) => a.id - b.id).map(({ name, at, data }) => ({ name, at, data: JSON.parse(data) }));
}

import type { Store, Transaction } from './store.ts';

export type EventName =
  | 'board.digest'
  | 'contrib.challenge.issued'
  | `contrib.candidate.${'received' | 'validated' | 'rejected'}`
  | 'contrib.run.finished'
  | `contrib.review.${'parsed' | 'rejected'}`
  | `contrib.promotion.${string}`
  | `task.${'verdict' | 'blocked'}`
  | 'contrib.promoted'
  | 'contrib.rolled_back';

interface RecordedEvent {
  name: string;
  at: string;
  data: Record<string, unknown>;
}

/** `data` goes to the log as it is, so it must hold no token and no output of a run. */
export async function recordEvent(trx: Transaction, name: EventName, data: Record<string, unknown>): Promise<void> {
  await trx.db
    .insertInto('events')
    .values({ name, data: JSON.stringify(data), at: trx.now })
    .execute();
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

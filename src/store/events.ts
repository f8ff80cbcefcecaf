import type { EventName } from './event-names.ts';
import { addToOutbox } from './outbox.ts';
import type { Store, Transaction } from './store.ts';

const BATCH = 500;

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

/**
 * Gives `write` some of the events that no process has logged yet, oldest first, and returns them. They count as
 * logged only once it has returned, so a crash may repeat one but loses none.
 */
export async function takeUnloggedEvents(
  store: Store,
  write?: (event: RecordedEvent) => void,
): Promise<RecordedEvent[]> {
  const unlogged = ({ db }: Pick<Store, 'db'>) => db.selectFrom('events').where('logged_at', 'is', null);
  if (!(await unlogged(store).select('id').limit(1).executeTakeFirst())) return [];
  return store.transaction(async (trx) => {
    const rows = await unlogged(trx).selectAll().orderBy('id').limit(BATCH).execute();
    const events = rows.map(({ name, at, data }) => ({ name, at, data: JSON.parse(data) }));
    for (const event of events) write?.(event);
    const last = rows.at(-1)?.id ?? 0;
    const written = trx.db.updateTable('events').where('logged_at', 'is', null).where('id', '<=', last);
    await written.set({ logged_at: trx.now }).execute();
    return events;
  });
}

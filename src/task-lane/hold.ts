import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { recordEvent } from '../store/events.ts';
import type { Store, Transaction } from '../store/store.ts';
import { secondsAfter } from '../support/clock.ts';
import { SluiceError } from '../support/errors.ts';
import { repeat } from '../support/repeat.ts';
import { loadTask, masked, rowOf, subjectOf, type Task } from './task.ts';
import { addToTimeline, type Happening, type TimelineEntry } from './timeline.ts';

export const HOLD_SECONDS = 8;
const RENEW_MS = 2000;

/** The one right to write to a task. It lapses a few seconds after its process dies. */
export interface Hold {
  readonly task: Task;
  /** Aborted once another process has taken the task over. */
  lost: AbortSignal;
  /** Commits new values with their timeline entries and events, or nothing if the hold was lost. */
  save(values: Partial<Task>, ...happenings: Happening[]): Promise<void>;
  release(): Promise<void>;
}

/** Undefined while another run holds the task. */
export async function holdTask(
  store: Store,
  id: string,
  tell: (entry: TimelineEntry) => void,
): Promise<Hold | undefined> {
  const holder = randomUUID();
  const until = ({ now }: Transaction) => ({ held_until: secondsAfter(now, HOLD_SECONDS) });
  const taken = await store.transaction(async (trx) => {
    const { numUpdatedRows } = await trx.db
      .updateTable('tasks')
      .set({ holder, ...until(trx) })
      .where('id', '=', id)
      .where((where) => where('held_until', 'is', null).or('held_until', '<=', trx.now))
      .executeTakeFirst();
    return numUpdatedRows > 0 ? loadTask(trx, id) : undefined;
  });
  if (!taken) return undefined;

  let task = taken;
  const loss = new AbortController();
  async function update(trx: Transaction, values: Partial<Task>): Promise<void> {
    const { numUpdatedRows } = await trx.db
      .updateTable('tasks')
      .set(rowOf(values))
      .where('id', '=', id)
      .where('holder', '=', holder)
      .executeTakeFirst();
    if (numUpdatedRows === 0n) loss.abort(new SluiceError(`Another process has taken ${id} over.`));
    loss.signal.throwIfAborted();
  }
  // A renewal that fails is tried again, and every write checks the holder.
  const renewal = repeat(
    () => store.transaction((trx) => update(trx, until(trx))),
    RENEW_MS,
    () => {},
  );

  const inOrder = pLimit(1);
  async function save(values: Partial<Task>, happenings: Happening[]): Promise<void> {
    const entries = await store.transaction(async (trx) => {
      await update(trx, { ...values, updated_at: trx.now });
      const added: TimelineEntry[] = [];
      for (const happening of masked({ ...task, ...values }, happenings)) {
        added.push(await addToTimeline(trx, id, happening));
        await broadcast(trx, task, happening);
      }
      return added;
    });
    task = { ...task, ...values };
    entries.forEach(tell);
  }

  return {
    get task() {
      return task;
    },
    lost: loss.signal,
    save: (values, ...happenings) => inOrder(save, values, happenings),
    async release() {
      await renewal.stop();
      if (loss.signal.aborted) return;
      await store.transaction((trx) => update(trx, { holder: null, held_until: null }));
    },
  };
}

async function broadcast(trx: Transaction, task: Task, happening: Happening): Promise<void> {
  if (happening.type === 'verdict') {
    const { items, ...verdict } = happening.verdict;
    await recordEvent(trx, 'task.verdict', { ...verdict, items: items.map(({ detail: _, ...item }) => item) });
  } else if (happening.type === 'state' && happening.blocked) {
    await recordEvent(trx, 'task.blocked', { ...subjectOf(task), ...happening.blocked });
  }
}

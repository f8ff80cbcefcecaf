import type { GateResult } from '../engine/report.ts';
import type { Reader, Transaction } from '../store/store.ts';
import type { TaskStatus } from '../store/tables/tasks.ts';
import type { Blocked } from './states.ts';
import { masked, type Task } from './task.ts';
import type { Verdict } from './verdict.ts';

export type Happening =
  | { type: 'state'; status: TaskStatus; corrections: number; blocked: Blocked | null }
  /** `subject` is the path, pattern or command. `result` is a few words, such as the error. */
  | { type: 'tool'; role: 'dev' | 'qa'; tool: string; subject: string; failed: boolean; result: string }
  | ({ type: 'gate' } & Pick<GateResult, 'gate' | 'status' | 'summary'>)
  | { type: 'verdict'; verdict: Verdict }
  | { type: 'note'; text: string };

/** Later entries have higher ids. */
export type TimelineEntry = Happening & { id: number; at: string };

export async function addToTimeline(trx: Transaction, taskId: string, happening: Happening): Promise<TimelineEntry> {
  const { type, ...data } = happening;
  const { id } = await trx.db
    .insertInto('task_entries')
    .values({ task_id: taskId, type, data: JSON.stringify(data), at: trx.now })
    .returning('id')
    .executeTakeFirstOrThrow();
  return { id, at: trx.now, ...happening };
}

/** Oldest first, and masked. */
export async function readTimeline(
  { db }: Pick<Reader, 'db'>,
  task: Task,
  { after = 0, only }: { after?: number; only?: Happening['type'] } = {},
): Promise<TimelineEntry[]> {
  const all = db.selectFrom('task_entries').selectAll().where('task_id', '=', task.id).where('id', '>', after);
  const rows = await (only ? all.where('type', '=', only) : all).orderBy('id').execute();
  return masked(
    task,
    rows.map(({ id, at, type, data }) => ({ id, at, type, ...JSON.parse(data) })),
  );
}

export async function readVerdicts(reader: Pick<Reader, 'db'>, task: Task): Promise<Verdict[]> {
  const entries = await readTimeline(reader, task, { only: 'verdict' });
  return entries.flatMap((entry) => (entry.type === 'verdict' ? entry.verdict : []));
}

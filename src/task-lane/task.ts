import type { Report } from '../engine/report.ts';
import { maskSecrets } from '../engine/secrets.ts';
import type { Reader } from '../store/store.ts';
import type { TaskRow } from '../store/tables/tasks.ts';
import { mapStrings } from '../support/json.ts';
import { type Flagged, secretFinder, type Trace } from './flagged.ts';
import type { Blocked } from './states.ts';
import type { Matrix } from './verdict.ts';

interface JsonColumns {
  rules: string[];
  blocked: Blocked | null;
  approval: { commit: string; matrix: Matrix } | null;
  report: Report | null;
  flagged: Trace[];
}

/** What a person or a model is shown of it goes through `masked`. */
export type Task = Omit<TaskRow, keyof JsonColumns> & JsonColumns;

const JSON_COLUMNS: string[] = ['rules', 'blocked', 'approval', 'report', 'flagged'] satisfies (keyof JsonColumns)[];

const convert = (record: object, change: (value: never) => unknown): unknown =>
  Object.fromEntries(
    Object.entries(record).map(([key, value]) => [
      key,
      value !== null && JSON_COLUMNS.includes(key) ? change(value as never) : value,
    ]),
  );

export const taskOf = (row: TaskRow) => convert(row, JSON.parse) as Task;

export const rowOf = <Part extends Partial<Task>>(task: Part) =>
  convert(task, JSON.stringify) as Pick<TaskRow, keyof Part & keyof TaskRow>;

export async function loadTask({ db }: Pick<Reader, 'db'>, id: string): Promise<Task> {
  return taskOf(await db.selectFrom('tasks').selectAll().where('id', '=', id).executeTakeFirstOrThrow());
}

export const branchOf = ({ id }: Pick<Task, 'id'>): string => `sluice/${id}`;

/** False for a branch without a task, in which no model takes part. */
export const hasRules = ({ rules }: Pick<Task, 'rules'>): boolean => rules.length > 0;

export const subjectOf = (task: Task): { task_id: string } | { pr_action_id: string } =>
  hasRules(task) ? { task_id: task.id } : { pr_action_id: task.id };

/** A JSON value without the secrets that scanners have flagged in this task. */
export function masked<T>(task: Flagged, value: T): T {
  if (task.flagged.length === 0) return value;
  const find = secretFinder(task);
  const secretsIn = (text: string) => find(text).map((literal) => ({ kind: 'secret', value: literal }));
  return mapStrings(value, (text) => maskSecrets(text, secretsIn(text)));
}

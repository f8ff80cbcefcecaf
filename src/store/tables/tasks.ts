import type { Generated, Kysely, Selectable } from 'kysely';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { belongsTo, primaryKey, required } from './columns.ts';

export type TaskStatus = 'in_progress' | 'awaiting_qa' | 'awaiting_secops' | 'awaiting_user' | 'blocked' | 'declined';

interface TasksTable {
  /** `task_…`, or `pr_…` for a branch without a task. */
  id: string;
  title: string;
  description: string;
  /** JSON. Empty for a branch without a task. */
  rules: string;
  /** The branch that it was copied from, if any. */
  source_branch: string | null;
  base_commit: string;
  /** Recorded before the task's branch moves there. */
  tip: string;
  status: TaskStatus;
  /** JSON: the origin, the reason and the state to re-enter. */
  blocked: string | null;
  corrections: number;
  tokens: number;
  /** What Dev said when it last finished, and its model. */
  summary: string;
  model: string | null;
  /** JSON: the commit and the coverage matrix that QA approved, while that approval stands. */
  approval: string | null;
  /** JSON: the last report of QA's gates. */
  report: string | null;
  /** JSON: traces of the secrets that scanners have flagged, so that they stay masked in every process. */
  flagged: string;
  /** Set while a job for it is in the queue. */
  queued_at: string | null;
  /** The run that may write to it, until `held_until`. */
  holder: string | null;
  held_until: string | null;
  /** Who has asked its run to stop, until it has. */
  stopped_by: string | null;
  created_by: string;
  created_at: string;
  updated_at: string;
}

export interface TaskTables {
  tasks: TasksTable;
  /** `data` is JSON. */
  task_entries: { id: Generated<number>; task_id: string; type: string; data: string; at: string };
}

export type TaskRow = Selectable<TasksTable>;

export async function createTaskTables({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('tasks')
    .addColumn('id', 'text', primaryKey)
    .addColumn('title', 'text', required)
    .addColumn('description', 'text', required)
    .addColumn('rules', 'text', required)
    .addColumn('source_branch', 'text')
    .addColumn('base_commit', 'text', required)
    .addColumn('tip', 'text', required)
    .addColumn('status', 'text', required)
    .addColumn('blocked', 'text')
    .addColumn('corrections', 'integer', required)
    .addColumn('tokens', 'integer', required)
    .addColumn('summary', 'text', required)
    .addColumn('model', 'text')
    .addColumn('approval', 'text')
    .addColumn('report', 'text')
    .addColumn('flagged', 'text', required)
    .addColumn('queued_at', 'text')
    .addColumn('holder', 'text')
    .addColumn('held_until', 'text')
    .addColumn('created_by', 'text', required)
    .addColumn('created_at', 'text', required)
    .addColumn('updated_at', 'text', required)
    .execute();
  await schema.createIndex('tasks_by_created_at').on('tasks').columns(['created_at', 'id']).execute();
  await schema.createIndex('tasks_by_status').on('tasks').column('status').execute();
  await schema
    .createTable('task_entries')
    .addColumn('id', types.serial, primaryKey)
    .addColumn('task_id', 'text', belongsTo('tasks.id'))
    .addColumn('type', 'text', required)
    .addColumn('data', 'text', required)
    .addColumn('at', 'text', required)
    .execute();
  await schema.createIndex('task_entries_by_task').on('task_entries').columns(['task_id', 'id']).execute();
}

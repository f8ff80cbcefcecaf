import { commitOf } from '../release/promotions.ts';
import { verificationOf } from '../release/proposal.ts';
import type { Store } from '../store/store.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { isWorking } from './states.ts';
import { branchOf, masked, subjectOf, type Task, taskOf } from './task.ts';
import { readTimeline, readVerdicts } from './timeline.ts';

/** `interrupted`: the process that ran it has ended, and it waits to be resumed. Null once it is blocked or done. */
function activityOf({ status, held_until, queued_at }: Task, now: string) {
  if (held_until !== null && held_until > now && isWorking(status)) return 'running';
  if (queued_at !== null) return 'queued';
  return isWorking(status) ? 'interrupted' : null;
}

/** A task in brief, masked. `status` is the promotion's once a person has acted on it, and the task's before. */
function summaryOf(task: Task, promotion: Promotion | undefined, now: string) {
  const { id, title, blocked, corrections, tokens, source_branch, base_commit, tip, model } = task;
  return masked(task, {
    id,
    ...subjectOf(task),
    title,
    status: promotion && promotion.status !== 'proposed' ? promotion.status : task.status,
    task_status: task.status,
    activity: activityOf(task, now) as ReturnType<typeof activityOf>,
    branch: branchOf(task),
    corrections,
    blocked,
    tokens,
    source_branch,
    base_commit,
    tip,
    model,
    promotion_id: promotion?.id ?? null,
    commit: promotion ? commitOf(promotion) : null,
    reason: promotion?.reason ?? null,
    origin: promotion?.origin ?? null,
    base: promotion?.base_ref?.replace('refs/heads/', '') ?? null,
    created_by: task.created_by,
    created_at: task.created_at,
    updated_at: task.updated_at,
  });
}

export type TaskSummary = ReturnType<typeof summaryOf>;

function promotionsOf({ db }: Store, ids: string[]): Promise<Promotion[]> {
  return db.selectFrom('promotions').selectAll().where('subject_id', 'in', ids).execute();
}

async function summariesOf(store: Store, tasks: Task[]): Promise<TaskSummary[]> {
  if (tasks.length === 0) return [];
  const ids = tasks.map(({ id }) => id);
  const promotions = new Map((await promotionsOf(store, ids)).map((each) => [each.subject_id, each]));
  return tasks.map((task) => summaryOf(task, promotions.get(task.id), store.now()));
}

/** The newest first. */
export async function listTasks(store: Store, { limit = 50, offset = 0 } = {}): Promise<TaskSummary[]> {
  const newest = store.db.selectFrom('tasks').selectAll().orderBy('created_at', 'desc').orderBy('id', 'desc');
  return summariesOf(store, (await newest.limit(limit).offset(offset).execute()).map(taskOf));
}

const MAX_WAITING = 200;

/** Tasks that passed QA and SecOps and wait for a person, the oldest first. */
export async function waitingTasks(store: Store): Promise<TaskSummary[]> {
  const rows = await store.db
    .selectFrom('tasks')
    .leftJoin('promotions', 'promotions.subject_id', 'tasks.id')
    .selectAll('tasks')
    .where('tasks.status', '=', 'awaiting_user')
    .where((where) =>
      where.or([
        where('promotions.id', 'is', null),
        where('promotions.status', 'not in', ['promoted', 'declined', 'rolled_back']),
        where('promotions.status', '=', 'promoted').and('promotions.revert_commit', 'is not', null),
      ]),
    )
    .orderBy('tasks.created_at')
    .limit(MAX_WAITING)
    .execute();
  return summariesOf(store, rows.map(taskOf));
}

/** All of a task but its diff, masked. With `after`, the timeline holds only what follows the entry of that id. */
export async function readTask(store: Store, id: string, { after = 0 } = {}) {
  const row = await store.db.selectFrom('tasks').selectAll().where('id', '=', id).executeTakeFirst();
  if (!row) return undefined;
  const task = taskOf(row);
  const [[promotion], verdicts, timeline] = await Promise.all([
    promotionsOf(store, [id]),
    readVerdicts(store, task),
    readTimeline(store, task, { after }),
  ]);
  const { description, rules, summary, report } = task;
  const verification = (promotion && verificationOf(promotion)) ?? null;
  return {
    ...summaryOf(task, promotion, store.now()),
    ...masked(task, { description, rules, summary, report, verification }),
    verdicts,
    timeline,
  };
}

export type TaskDetails = NonNullable<Awaited<ReturnType<typeof readTask>>>;

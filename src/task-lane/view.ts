import { type SelectQueryBuilder, sql } from 'kysely';
import { inspect } from '../engine/inspection.ts';
import { redactorFor } from '../engine/redaction.ts';
import { contentIdOf } from '../release/decide.ts';
import { verificationOf } from '../release/proposal.ts';
import type { Release } from '../release/release.ts';
import { promotionFields } from '../release/view.ts';
import { changeBetween } from '../repo/change-between.ts';
import { maskedDiff } from '../repo/masked-diff.ts';
import { findCommit } from '../repo/repository.ts';
import type { Database } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { bringTask } from './branch.ts';
import { isWorking, UNFINISHED } from './states.ts';
import { branchOf, loadTask, masked, subjectOf, type Task, taskOf } from './task.ts';
import { readTimeline, readVerdicts } from './timeline.ts';
import { baseOf } from './turn.ts';

/** `interrupted`: the process that ran it has ended, and it waits to be resumed. Null once it is blocked or done. */
function activityOf({ status, held_until, queued_at }: Task, now: string) {
  if (held_until !== null && held_until > now && isWorking(status)) return 'running';
  if (queued_at !== null) return 'queued';
  return isWorking(status) ? 'interrupted' : null;
}

/** A task in brief, masked. `status` is the promotion's once a person has acted on it, and the task's before. */
export function taskSummary({ task, promotion }: Entry, now: string) {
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
    reason: promotion?.reason ?? null,
    origin: promotion?.origin ?? null,
    ...promotionFields(promotion),
    created_by: task.created_by,
    created_at: task.created_at,
    updated_at: task.updated_at,
  });
}

export type TaskSummary = ReturnType<typeof taskSummary>;

function promotionsOf({ db }: Store, ids: string[]): Promise<Promotion[]> {
  return db.selectFrom('promotions').selectAll().where('subject_id', 'in', ids).execute();
}

export interface Entry {
  task: Task;
  promotion: Promotion | undefined;
}

export async function readEntry(store: Store, id: string): Promise<Entry> {
  const [task, [promotion]] = await Promise.all([loadTask(store, id), promotionsOf(store, [id])]);
  return { task, promotion };
}

async function summariesOf(store: Store, tasks: Task[]): Promise<TaskSummary[]> {
  if (tasks.length === 0) return [];
  const ids = tasks.map(({ id }) => id);
  const promotions = new Map((await promotionsOf(store, ids)).map((each) => [each.subject_id, each]));
  return tasks.map((task) => taskSummary({ task, promotion: promotions.get(task.id) }, store.now()));
}

/** The newest first. */
export async function listTasks(store: Store, { limit = 50, offset = 0 } = {}): Promise<TaskSummary[]> {
  const newest = store.db.selectFrom('tasks').selectAll().orderBy('created_at', 'desc').orderBy('id', 'desc');
  return summariesOf(store, (await newest.limit(limit).offset(offset).execute()).map(taskOf));
}

const MAX_LISTED = 200;

interface Listing {
  listed: TaskSummary[];
  /** How many more there are. */
  unlisted: number;
}

async function listingOf(
  store: Store,
  tasks: SelectQueryBuilder<Database, 'tasks', object>,
  order: 'asc' | 'desc',
): Promise<Listing> {
  const rows = await tasks.selectAll().orderBy('created_at', order).orderBy('id', order).limit(MAX_LISTED).execute();
  const listed = await summariesOf(store, rows.map(taskOf));
  if (listed.length < MAX_LISTED) return { listed, unlisted: 0 };
  const { total } = await tasks.select(store.db.fn.countAll().as('total')).executeTakeFirstOrThrow();
  return { listed, unlisted: Math.max(0, Number(total) - listed.length) };
}

/** Tasks that passed QA and SecOps and wait for a person, or whose rollback has not ended. The oldest first. */
export function waitingTasks(store: Store): Promise<Listing> {
  const decided = store.db
    .selectFrom('promotions')
    .select('promotions.id')
    .where('subject_id', '=', sql.ref<string>('tasks.id'))
    .where('promotions.status', 'in', ['promoted', 'declined', 'rolled_back'])
    .where('undo', 'is', null);
  const finished = store.db.selectFrom('tasks').where('status', '=', 'awaiting_user');
  return listingOf(
    store,
    finished.where(({ not, exists }) => not(exists(decided))),
    'asc',
  );
}

/** The newest first. A branch without a task for which changes were asked has had its answer, and is not among them. */
export function unfinishedTasks(store: Store): Promise<Listing> {
  const unfinished = store.db
    .selectFrom('tasks')
    .where('status', 'in', UNFINISHED)
    .where((where) => where('blocked', 'is', null).or('blocked', 'not like', '%"origin":"code"%'));
  return listingOf(store, unfinished, 'desc');
}

/** All of a task but its diff, masked. With `after`, the timeline holds only what follows the entry of that id. */
export async function taskDetails(store: Store, id: string, { after = 0 } = {}) {
  const { task, promotion } = await readEntry(store, id);
  const [verdicts, timeline] = await Promise.all([readVerdicts(store, task), readTimeline(store, task, { after })]);
  const { description, rules, summary, report } = task;
  const verification = (promotion && verificationOf(promotion)) ?? null;
  return {
    ...taskSummary({ task, promotion }, store.now()),
    content_id: contentIdOf(task.tip, promotion),
    verdicts,
    ...masked(task, { description, rules, summary, report, verification }),
    timeline,
  };
}

export type TaskDetails = Awaited<ReturnType<typeof taskDetails>>;

/** As `taskDetails`, for an id that may be nobody's. */
export async function readTask(store: Store, id: string, options?: { after?: number }) {
  const exists = await store.db.selectFrom('tasks').select('id').where('id', '=', id).executeTakeFirst();
  return exists && taskDetails(store, id, options);
}

/** What the task changes, masked. Before SecOps has approved it, that needs a scan, and so the sandbox. */
export async function taskDiff(release: Release, id: string): Promise<string> {
  const { repo, store } = release;
  const { task, promotion } = await readEntry(store, id);
  await bringTask(repo, task);
  // A declined task's commits are purged in time, and then only the clones that had them can show it.
  if ([task.status, promotion?.status].includes('declined') && !(await findCommit(repo, task.tip))) return '';
  const change = await changeBetween(repo, task.base_commit, task.tip);
  if (task.status === 'awaiting_user') return maskedDiff(change, (text) => masked(task, text));
  const base = await baseOf(release, task);
  const { content } = await redactorFor(change, inspect(change, base), base);
  return maskedDiff(change, (text) => masked(task, content(text)));
}

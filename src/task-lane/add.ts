import { requireModel } from '../models/model.ts';
import { findBase } from '../repo/base-branch.ts';
import type { Repository } from '../repo/repository.ts';
import { recordAudit } from '../store/audit.ts';
import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { findSource } from './branch.ts';
import { UNFINISHED } from './states.ts';
import { type Story, validStory } from './story.ts';
import { rowOf, type Task } from './task.ts';
import { addToTimeline } from './timeline.ts';

export const TASK_QUEUE = 'tasks';

interface Home {
  repo: Repository;
  store: Store;
}

interface Request {
  story?: Story;
  /** A branch to copy, from which the task starts at QA. */
  branch?: string;
  actor: string;
}

/** Records a task for the caller to run, and gives its id. It needs a story, a branch or both. */
export function addTask(home: Home, request: Request): Promise<string> {
  return add(home, request, async () => {});
}

/** Records a task for the server's worker, and gives its id. `story` is checked here. */
export async function queueTask(home: Home, { story, actor }: { story: unknown; actor: string }): Promise<string> {
  return add(home, { story: validStory(story), actor }, enqueue);
}

/** Has the server's worker resume a task that is blocked or was interrupted. */
export function requeueTask(store: Store, id: string, actor: string): Promise<void> {
  return store.transaction(async (trx) => {
    await enqueue(trx, id);
    await recordAudit(trx, { actor, action: 'resume_task', subject: id });
  });
}

async function enqueue(trx: Transaction, id: string): Promise<void> {
  const { numUpdatedRows } = await trx.db
    .updateTable('tasks')
    .set({ queued_at: trx.now })
    .where('id', '=', id)
    .where('status', 'in', UNFINISHED)
    .where('queued_at', 'is', null)
    .where((where) => where('held_until', 'is', null).or('held_until', '<=', trx.now))
    .executeTakeFirst();
  if (numUpdatedRows === 0n) throw new SluiceError(`${id} is queued, running or finished.`, { origin: 'policy' });
  await trx.enqueue(TASK_QUEUE, id);
}

async function add(
  { repo, store }: Home,
  { story, branch, actor }: Request,
  then: (trx: Transaction, id: string) => Promise<void>,
): Promise<string> {
  const base = await findBase(repo);
  // A task that no model is set for is refused before it is recorded.
  for (const role of story ? (['dev', 'qa'] as const) : []) requireModel(base.config.models, role);
  const start =
    branch === undefined ? { base_commit: base.commit, tip: base.commit } : await findSource(repo, base, branch);
  await repo.clones?.share(start.tip);
  const id = newId(story ? 'task' : 'pr');
  const state = {
    status: branch === undefined ? 'in_progress' : 'awaiting_qa',
    corrections: 0,
    blocked: null,
  } as const;
  await store.transaction(async (trx) => {
    const task: Task = {
      id,
      ...(story ?? { title: oneLine(`Merge ${branch}`, 200), description: '', rules: [] }),
      source_branch: branch ?? null,
      ...start,
      ...state,
      tokens: 0,
      summary: '',
      model: null,
      approval: null,
      report: null,
      flagged: [],
      queued_at: null,
      holder: null,
      held_until: null,
      stopped_by: null,
      created_by: actor,
      created_at: trx.now,
      updated_at: trx.now,
    };
    await trx.db.insertInto('tasks').values(rowOf(task)).execute();
    await addToTimeline(trx, id, { type: 'state', ...state });
    await recordAudit(trx, { actor, action: 'add_task', subject: id });
    await then(trx, id);
  });
  return id;
}

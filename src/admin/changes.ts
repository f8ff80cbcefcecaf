import type { Progress } from '../engine/progress.ts';
import { candidateSubject } from '../open-lane/decisions/decide.ts';
import { readEntry } from '../open-lane/decisions/entry.ts';
import { titleOf } from '../open-lane/decisions/proposal.ts';
import { detailsOf } from '../open-lane/decisions/view.ts';
import { carryOutStep, type Decidable, type Subject } from '../release/decide.ts';
import { type Ending, recentDecisions } from '../release/decisions/record.ts';
import type { Release } from '../release/release.ts';
import { readPromotion } from '../release/view.ts';
import { isTaskId } from '../store/find-id.ts';
import type { StoredDecision } from '../store/tables/decisions.ts';
import { taskSubject } from '../task-lane/decisions.ts';
import { readTask } from '../task-lane/view.ts';
import { carryOutEdit } from './allowlist.ts';
import { diffOf } from './task-diff.ts';

/** All the evidence about a candidate or a task, by its own id or its promotion's. */
export async function readChange(release: Release, given: string) {
  const { store } = release;
  const promotion = (await readPromotion(store, given)) ?? null;
  const id = promotion?.subject_id ?? given;
  const decisions = await recentDecisions(store, { subject: id });
  const task = await readTask(store, id);
  if (task) return { kind: 'task' as const, ...task, diff: await diffOf(release, task), promotion, decisions };
  if (!(await store.db.selectFrom('candidates').select('id').where('id', '=', id).executeTakeFirst())) return undefined;
  const entry = await readEntry(store, id);
  return { kind: 'candidate' as const, id, title: titleOf(entry.challenge), ...detailsOf(entry), promotion, decisions };
}

export type ChangeDetails = NonNullable<Awaited<ReturnType<typeof readChange>>>;

export const subjectOf = (release: Release, id: string): Subject<Decidable> =>
  isTaskId(id) ? taskSubject(release, id) : candidateSubject(release, id);

export function carryOut(release: Release, decision: StoredDecision, progress?: Progress): Promise<Ending> {
  const { action, subject } = decision;
  if (action === 'add_file' || action === 'retire_file') return carryOutEdit(release, decision);
  return carryOutStep(release, subjectOf(release, subject), { ...decision, action }, progress);
}

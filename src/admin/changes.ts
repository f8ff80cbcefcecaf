import { candidateSubject } from '../open-lane/decisions/decide.ts';
import { readEntry } from '../open-lane/decisions/entry.ts';
import { titleOf } from '../open-lane/decisions/proposal.ts';
import { detailsOf } from '../open-lane/decisions/view.ts';
import { approveSubject, declineSubject, type Outcome, rollBackSubject } from '../release/decide.ts';
import type { Decision, Release } from '../release/release.ts';
import { readPromotion } from '../release/view.ts';
import { taskSubject } from '../task-lane/decisions.ts';
import { readTask } from '../task-lane/view.ts';
import { diffOf } from './task-diff.ts';

/** All the evidence about a candidate or a task, by its own id or its promotion's. */
export async function readChange(release: Release, given: string) {
  const { store } = release;
  const promotion = (await readPromotion(store, given)) ?? null;
  const id = promotion?.subject_id ?? given;
  const task = await readTask(store, id);
  if (task) return { kind: 'task' as const, ...task, diff: await diffOf(release, task), promotion };
  if (!(await store.db.selectFrom('candidates').select('id').where('id', '=', id).executeTakeFirst())) return undefined;
  const entry = await readEntry(store, id);
  return { kind: 'candidate' as const, id, title: titleOf(entry.challenge), ...detailsOf(entry), promotion };
}

export type ChangeDetails = NonNullable<Awaited<ReturnType<typeof readChange>>>;

const STEPS = { approve: approveSubject, decline: declineSubject, rollback: rollBackSubject };

export function decideChange(
  release: Release,
  step: keyof typeof STEPS,
  { kind, id }: ChangeDetails,
  decision: Decision & { reason?: string },
): Promise<Outcome<unknown>> {
  return kind === 'task'
    ? STEPS[step](release, taskSubject(release, id), decision)
    : STEPS[step](release, candidateSubject(release, id), decision);
}

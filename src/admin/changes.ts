import { readEntry } from '../open-lane/decisions/entry.ts';
import { titleOf } from '../open-lane/decisions/proposal.ts';
import { detailsOf } from '../open-lane/decisions/view.ts';
import type { Release } from '../release/release.ts';
import { readPromotion } from '../release/view.ts';
import { readTask } from '../task-lane/view.ts';

/** All the evidence about a candidate or a task, by its own id or its promotion's. */
export async function readChange({ store }: Release, given: string) {
  const promotion = (await readPromotion(store, given)) ?? null;
  const id = promotion?.subject_id ?? given;
  const task = await readTask(store, id);
  if (task) return { kind: 'task' as const, ...task, diff: null as string | null, content_id: '', promotion };
  if (!(await store.db.selectFrom('candidates').select('id').where('id', '=', id).executeTakeFirst())) return undefined;
  const entry = await readEntry(store, id);
  return { kind: 'candidate' as const, id, title: titleOf(entry.challenge), ...detailsOf(entry), promotion };
}

export type ChangeDetails = NonNullable<Awaited<ReturnType<typeof readChange>>>;

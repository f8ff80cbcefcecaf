import type { Abandonment, Subject } from '../release/decide.ts';
import type { Release } from '../release/release.ts';
import type { Store } from '../store/store.ts';
import { holdTask } from './hold.ts';
import { emptyProposalFor, proposalFor } from './proposal.ts';
import { isWorking, nextState, UNFINISHED } from './states.ts';
import { loadTask } from './task.ts';
import { type Entry, readEntry } from './view.ts';

/** A task, for `decide`. */
export function taskSubject(release: Release, id: string): Subject<Entry> {
  return {
    id,
    read: () => readEntry(release.store, id),
    whyNotWaiting: ({ task: { status } }) =>
      status === 'awaiting_user'
        ? undefined
        : `It is ${isWorking(status) ? `still ${status}` : status}, so QA and SecOps have not both approved it.`,
    proposal: async ({ task }) => (task.status === 'declined' ? emptyProposalFor(task) : proposalFor(release, task)),
    abandon: () => abandon(release.store, id),
    content: ({ task }) => task.tip,
  };
}

/** Its branch stays, and no run takes it up again. */
async function abandon(store: Store, id: string): Promise<Abandonment> {
  const { status } = await loadTask(store, id);
  if (!UNFINISHED.includes(status)) return status === 'declined' ? 'abandoned' : 'finished';
  const hold = await holdTask(store, id, () => {});
  if (!hold) return 'running';
  try {
    if (hold.task.status === 'awaiting_user') return 'finished';
    if (hold.task.status === 'declined') return 'abandoned';
    const state = nextState(hold.task, { type: 'decline' });
    await hold.save({ ...state, queued_at: null }, { type: 'state', ...state });
    return 'abandoned';
  } finally {
    await hold.release();
  }
}

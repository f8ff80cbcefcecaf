import type { Subject } from '../release/decide.ts';
import type { Release } from '../release/release.ts';
import { proposalFor } from './proposal.ts';
import { type Entry, readEntry } from './view.ts';

/** A task, for `approveSubject`, `declineSubject` and `rollBackSubject`. */
export function taskSubject(release: Release, id: string): Subject<Entry> {
  return {
    read: () => readEntry(release.store, id),
    whyNotWaiting: ({ task: { status, blocked } }) =>
      status === 'awaiting_user'
        ? undefined
        : `It is ${blocked ? 'blocked' : `still ${status}`}, so QA and SecOps have not both approved it.`,
    proposal: ({ task }) => proposalFor(release, task),
    content: ({ task }) => task.tip,
  };
}

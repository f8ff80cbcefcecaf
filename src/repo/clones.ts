import type { BaseBranch } from './base-branch.ts';

/** The remote's branch that holds the true base. */
export interface SharedBase {
  /** This clone's name for the remote, and its copy of the branch. */
  remote: string;
  ref: string;
  /** The newest tip that any clone has seen. */
  commit: string;
}

/** What joins a clone to the others that may use the same database. */
export interface Clones {
  /** Never older than what another clone has seen: it throws sooner. */
  base(): Promise<BaseBranch>;
  /** Undefined while this clone is the only one. It asks no remote. */
  shared(): Promise<SharedBase | undefined>;
  /** Looks where the base is now, and tells the others. */
  refresh(): Promise<void>;
  /** Keeps a commit for the others. Call it before the commit is recorded. Nothing is pushed. */
  share(commit: string): Promise<void>;
  /** Makes sure that this clone holds a recorded commit, if it can still be had. */
  bring(commit: string): Promise<void>;
  markAsOwn(commit: string): Promise<void>;
  isOwn(commit: string): Promise<boolean>;
  /** Runs `work` while no other clone holds the lock. Call it with this clone's own lock of that name. */
  locked<T>(name: LockName, work: () => Promise<T>, onWait: () => void, signal?: AbortSignal): Promise<T>;
  /** While this process holds the lock `moves`: aborted once another clone may have taken it over. */
  lockLost(): AbortSignal | undefined;
}

export type LockName = 'decisions' | 'urgent' | 'moves';

import type { Progress } from '../../engine/progress.ts';
import type { SluiceError } from '../../support/errors.ts';
import type { PullRequest } from '../records.ts';

/** A commit on the base's tip that is to become the base. */
export interface Offer {
  commit: string;
  /** The branch that names the commit. */
  branch: string;
  isRevert: boolean;
  /** Markdown, for a pull request. */
  body: string;
  /** The promotion's latest pull request, and how to record a new one. */
  pull: PullRequest | undefined;
  remember(pull: PullRequest): Promise<void>;
}

export type Landing =
  /** A forge may land the same files as a commit of its own. */
  | { status: 'moved'; commit: string; note?: string }
  | { status: 'overtaken' }
  | { status: 'blocked'; error: SluiceError };

export type Checks = { status: 'passed' } | { status: 'failed'; reason: string };

export interface Branch {
  /** Where it is now; undefined if it does not exist. */
  tip(): Promise<string | undefined>;
  /** Creates or fast-forwards it. Safe to repeat. */
  advance(commit: string): Promise<Landing>;
}

/** Where the base lives, and how it is advanced. */
export interface Home {
  name: string;
  /** The base's ref in this clone. */
  ref: string;
  tip(): Promise<string | undefined>;
  /** Another branch in the same place. */
  branch(name: string): Branch;
  /** Throws, with the cause, if the base could not move to this tree now. */
  assertCanMove(from: string, tree: string): Promise<void>;
  /** Moves the base unless it has moved. After a throw it may have moved or not: call it again to finish. */
  land(offer: Offer): Promise<Landing>;
  /** Present where changes go through pull requests. */
  pulls?: {
    /** `assertWanted` throws once the wait has lost its point. */
    check(offer: Offer, watch: { progress?: Progress; assertWanted(): Promise<void> }): Promise<Checks>;
    isMerged(pull: PullRequest): Promise<boolean>;
    close(pull: PullRequest): Promise<void>;
  };
}

export interface Pull {
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  isDraft: boolean;
  /** The commit that it proposes. */
  head: string;
  /** The commit that its merge put on the base. */
  mergedAs: string | undefined;
}

export interface Draft {
  branch: string;
  base: string;
  title: string;
  body: string;
}

export interface Check {
  name: string;
  /** `cancelled` says nothing about the commit. */
  state: 'pending' | 'passed' | 'failed' | 'cancelled';
}

export interface CheckList {
  /** Of a check that ran several times, only the latest. */
  checks: Check[];
  /** What the token may not see. If it is `isSerious`, the repository's own CI may be among that. */
  hidden?: { cause: string; mend: string; isSerious: boolean };
}

export interface Merge {
  /** The forge refuses if the pull request is at any other. */
  commit: string;
  base: string;
  title: string;
  message: string;
  /** A revert is not tested, so it waits for no check and may be merged onto a base that has just moved. */
  isRevert: boolean;
}

export type MergeAnswer =
  { status: 'merged'; commit?: string } | { status: 'not_yet' | 'refused'; why: string; mend?: string };

/** Why the forge could merge a change onto another base than the one that it was tested on. */
export interface Unpinned {
  cause: string;
  mend: string;
  /** False where only trying shows it. */
  isCertain: boolean;
}

/** One repository on a forge. */
export interface Forge {
  /** Throws if the token cannot read the repository. Undefined if the forge does not say. */
  mayPush(): Promise<boolean | undefined>;
  /** If the branch has an open one, that is brought up to date and returned. */
  openPull(draft: Draft): Promise<Pull>;
  readPull(number: number): Promise<Pull>;
  closePull(number: number): Promise<void>;
  checksOf(commit: string): Promise<CheckList>;
  whyUnpinned(base: string): Promise<Unpinned | undefined>;
  /** It overrides no review. Unless it is a revert, the base gets exactly the files of `commit`, or stays as it is. */
  merge(number: number, merge: Merge): Promise<MergeAnswer>;
}

import type { OpenLaneTaskType } from '../config/repo-config.ts';
import type { AllowedFile } from '../repo/allowlist.ts';
import type { Base } from './base/base.ts';
import type { Progress } from './progress.ts';
import { roleOf } from './roles.ts';

export interface Withheld {
  status: 'withheld';
  /** Completes "… is withheld:". */
  reason: string;
  line?: number;
}

/** What a challenge's `task` carries besides the fields that all have. */
export type Extra = { status: 'found'; fields: Record<string, unknown> } | Withheld;

/** What it means to hand a file out for one task type. */
export interface ChallengeType {
  /** Why the type is not for this file, completing "… is withheld:"; undefined where it is. */
  misfit(path: string, base: Base): string | undefined;
  /** Tests on the base that fail when the file is emptied, only a suite that runs, or neither. */
  needs: 'tests' | 'suite' | 'nothing';
  goal: string;
  constraints: string[];
  /** Asked once for each commit of the base, after the file has qualified. Keep what is costly with `base.fact`. */
  extra?(base: Base, file: AllowedFile, progress?: Progress): Promise<Extra>;
}

const NOT_SOURCE = { test: 'it is a test', settings: 'it holds settings', other: 'it is not source code' };

function unlessSource(path: string): string | undefined {
  const role = roleOf(path);
  return role === 'source' ? undefined : NOT_SOURCE[role];
}

export const CODE_CONSTRAINTS = [
  'Send the whole new file: no diff, no Markdown fence, nothing left out.',
  'Keep every public name and signature working for existing callers.',
  'Every test that passes now must still pass.',
  'Add no dependency.',
  'Add no use of the network, the file system, processes or the environment, and run no text as code.',
  'Add no key, token or other secret.',
];

const TESTED_CODE = { misfit: unlessSource, needs: 'tests', constraints: CODE_CONSTRAINTS } as const;

export const CHALLENGE_TYPES: Record<OpenLaneTaskType, ChallengeType> = {
  refactor: {
    ...TESTED_CODE,
    goal: 'Make this file clearer and simpler to maintain, with exactly the same behaviour.',
  },
};

import type { OpenLaneTaskType } from '../../config/repo-config.ts';
import type { AllowedFile } from '../../repo/allowlist.ts';
import type { Base } from '../base.ts';
import { formatOf } from '../formats/index.ts';
import type { Progress } from '../progress.ts';
import { roleOf } from '../roles.ts';
import { A11Y, DOCS, I18N, UX_AGENTS } from './content-types.ts';
import { frameworkAndFindings } from './current-findings.ts';
import { frameworkAndSurvivors, testFramework } from './test-extras.ts';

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
  /** Whether `init` proposes the type for a file that it fits. By default it does. */
  isWorthProposing?(base: Base, path: string): Promise<boolean>;
  /** Any reason of its own to withhold a file that is otherwise fit to be shown. */
  refusal?(base: Base, path: string): Promise<Withheld | undefined>;
  /** Tests on the base that fail when the file is emptied, only a suite that runs, or neither. */
  needs: 'tests' | 'suite' | 'nothing';
  /** Whether an answer must come with tests, or is itself the test file. By default tests are optional. */
  tests?: 'required' | 'alone';
  /** Starts the subject of a commit, where the type's name does not read as a verb. */
  verb?: string;
  goal: string;
  constraints: string[];
  /** Asked once for each commit of the base, after the file has qualified. Keep what is costly with `base.fact`. */
  extra?(base: Base, file: AllowedFile, progress?: Progress): Promise<Extra>;
  /** Leaves `extra` until an agent wants such a challenge. */
  hasSlowExtra?: boolean;
}

/** Only code needs tests. */
export const needsOf = ({ needs }: ChallengeType, path: string) => (formatOf(path) ? 'nothing' : needs);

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

const STEADY_TESTS = [
  'Tests go to task.tests_path, and use task.test_framework. They may import the file and what the existing tests import.',
  "Tests must pass every time, and must not read the source's text.",
];

const MENDED_CODE = {
  ...TESTED_CODE,
  tests: 'required',
  constraints: [
    ...CODE_CONSTRAINTS,
    'Send "tests": a whole new test file, in which a test fails on the file as it is and passes on yours.',
    'Show the fault through names that the file already has, and run every line that you change.',
    ...STEADY_TESTS,
  ],
  extra: testFramework,
} satisfies Partial<ChallengeType>;

export const CHALLENGE_TYPES: Record<OpenLaneTaskType, ChallengeType> = {
  refactor: {
    ...TESTED_CODE,
    goal: 'Make this file clearer and simpler to maintain, with exactly the same behaviour.',
  },
  perf: {
    ...TESTED_CODE,
    goal: 'Make this file faster, with exactly the same behaviour. Inputs vary, so remembering answers gains nothing.',
    verb: 'Speed up',
  },
  fix: {
    ...MENDED_CODE,
    goal: 'Find an input on which this file does the wrong thing, mend it, and show it with a test. If you find none, decline.',
  },
  security: {
    ...MENDED_CODE,
    verb: 'Secure',
    extra: frameworkAndFindings,
    goal: 'Find a way in which hostile input can abuse this file, close it, and show it with a test. If you find none, decline.',
  },
  tests: {
    misfit: unlessSource,
    needs: 'suite',
    tests: 'alone',
    verb: 'Test',
    goal: 'Write tests that pass on this file as it is, and fail on as many of task.surviving_mutants as you can.',
    constraints: [
      'Send one whole new test file as "candidate": no diff, no Markdown fence. The source stays as it is.',
      'At least one of task.surviving_mutants must make a test fail.',
      ...STEADY_TESTS,
      'Add no dependency, and no key, token or other secret.',
    ],
    extra: frameworkAndSurvivors,
    hasSlowExtra: true,
  },
  a11y: { ...A11Y, constraints: CODE_CONSTRAINTS },
  docs: DOCS,
  i18n: I18N,
  'ux-agents': UX_AGENTS,
};

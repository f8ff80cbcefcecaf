import type { ChangedFile } from '../../repo/change.ts';
import { MODE } from '../../repo/tree.ts';
import type { TestCase } from '../results/command.ts';
import type { Suite } from '../tests/suite.ts';

/** The tests that mutants are to meet. */
export interface Scope {
  suite: Suite;
  /** New tests, put on top of the base. */
  files: readonly ChangedFile[];
  /** The test files to run, where it is not the whole suite. */
  only?: string[];
}

/** Test files, each with the numbers of some of its tests or with all of them. */
export type Selection = { file: string; tests?: number[] }[];

export interface Request {
  /** The source file's text for this run. */
  text: string;
  /** The whole scope if absent. */
  selection?: Selection;
  stopsEarly: boolean;
  timeMs: number;
}

export type Attempt =
  | { status: 'finished'; cases: TestCase[]; notes: string[]; durationMs: number }
  | { status: 'hung' | 'crashed' | 'unbuilt' };

/** Runs tests on one version of a source file after another. It throws where the sandbox fails. */
export interface Rig {
  run(request: Request): Promise<Attempt>;
  /** Whether runs share a process, so that one may spoil the next. */
  reusesProcess: boolean;
  /** How many runs it takes at once. */
  lanes: number;
  /** Ends its processes. The next run starts afresh. */
  reset(): void;
}

export const withText = (path: string, text: string) => ({
  path,
  after: { mode: MODE.executable, content: Buffer.from(text) },
});

const FAILING_EXIT: TestCase = { name: '(the exit code)', status: 'failed' };

/** One run of the test command for each version. It serves any language and runner. */
export function coldRig({ suite, files, only }: Scope, path: string, lanes: number): Rig {
  return {
    reusesProcess: false,
    lanes,
    reset() {},
    async run({ text, selection, stopsEarly, timeMs }) {
      const paths = selection?.map(({ file }) => file) ?? only;
      const options = { timeMs, only: paths && { paths, stopsEarly: stopsEarly && !!selection } };
      const run = await suite.run([...files, withText(path, text)], options);
      if (run.status === 'build_failed') return { status: 'unbuilt' };
      if (run.status === 'limit') return { status: run.limit === 'time' ? 'hung' : 'crashed' };
      if (run.unread) return { status: 'crashed' };
      const failsSilently = run.code !== 0 && !run.cases.some(({ status }) => status === 'failed');
      return { ...run, cases: failsSilently ? [...run.cases, FAILING_EXIT] : run.cases };
    },
  };
}

import { posix } from 'node:path';
import { openProbe, type Probe } from '../../sandbox/probe.ts';
import { MB, type RunSpec, TREE_PATH } from '../../sandbox/sandbox.ts';
import { SluiceError } from '../../support/errors.ts';
import { languageOf } from '../languages/index.ts';
import { answerSchema, caseFrom, type HostQuestion } from '../results/case-lines.ts';
import type { HostRequest } from '../results/command.ts';
import { specIn, type TreeView } from '../workspace/workspace.ts';
import { likestFirst } from './paths.ts';
import { mutantLine, type RunOptions, readNotes, type TestRun } from './run.ts';
import type { Suite } from './suite.ts';

export type Launch = Pick<RunSpec, 'command' | 'mounts' | 'env'>;

/** Enough for the outline of 50,000 lines, or the notes of a run. */
export const MAX_ANSWER_BYTES = 32 * MB;

const SESSION_MS = 60 * 60 * 1000;

const depthShared = (a: string, b: string): number => {
  const [left, right] = [a, b].map((path) => posix.dirname(path).split('/'));
  return [...(left ?? []), '/'].findIndex((name, at) => name !== right?.[at]);
};

/** Starts the runner's host for the file `subject`. Undefined where it has none, or runs no tests in that language. */
export async function hostFor(
  suite: Suite,
  subject: string,
  serves: HostRequest['serves'],
): Promise<Launch | undefined> {
  const [language, tests] = [languageOf(subject), likestFirst(suite.testFiles, subject)];
  // The nearest folder has the settings of the subject's own package. The same choice lets a host go on to the next file.
  const [nearest] = tests.toSorted((a, b) => depthShared(b, subject) - depthShared(a, subject) || (a < b ? -1 : 1));
  if (!language || language !== suite.launch.language) return undefined;
  const sparePath = language.files.testPathLike(nearest ?? subject, 'sluice-host');
  const example = (await suite.workspace.tree.readText(tests[0] ?? '')) ?? '';
  const script = await suite.launch.host?.({ serves, sparePath, example });
  if (script === undefined) return undefined;
  const { mounts = [], env } = language.calls.probe();
  return {
    command: ['sh', '-c', `exec >/dev/null 2>&1\n${script}`],
    mounts: [...mounts, ...(suite.launch.mounts ?? [])],
    env: { ...env, SLUICE_SERVES: serves },
  };
}

/** Runs tests on one set of files, again and again. */
export interface TestHost {
  run(options: RunOptions & { timeMs: number }): Promise<TestRun>;
  /** The next run starts afresh. */
  stop(): void;
}

const inTree = (path: string) => `${TREE_PATH}/${path}`;

/** Keeps one sandbox open. A run that hangs or crashes ends it, and the next opens another. */
export function openTestHost(suite: Suite, launch: Launch, view: TreeView): TestHost {
  const { sandbox, budget } = suite.workspace.machine;
  let open: Probe | undefined;

  function stop(): void {
    open?.stop();
    open = undefined;
  }

  async function ask(probe: Probe, options: Parameters<TestHost['run']>[0]): Promise<TestRun> {
    const paths = (options.only?.paths ?? suite.testFiles).map(inTree);
    const testFiles = [...suite.testFiles.map(inTree), ...paths];
    const question: HostQuestion = { ...options.only, paths, testFiles, mutant: mutantLine(options) };
    const started = performance.now();
    const timer = setTimeout(stop, options.timeMs);
    const reply = await probe.ask(question, answerSchema).finally(() => clearTimeout(timer));
    if (reply.status === 'ended') {
      const limit = open ? 'memory' : 'time';
      stop();
      const { outcome } = reply;
      if (outcome.status === 'sandbox_failed') throw new SluiceError(outcome.cause, { mend: outcome.mend });
      return { status: 'limit', limit, output: '' };
    }
    const cases = reply.answer.cases.map(caseFrom);
    const [durationMs, notes] = [performance.now() - started, readNotes(reply.answer.notes, options.traced ?? [])];
    return { status: 'finished', code: 0, format: suite.facts.format, output: '', durationMs, cases, ...notes };
  }

  const run: TestHost['run'] = async (options) => {
    const used = open && (await ask(open, options));
    // What earlier runs have left in the process may be what ended it.
    if (used && (used.status !== 'limit' || used.limit === 'time')) return used;
    const probe = openProbe(sandbox, specIn(view, launch, SESSION_MS), MAX_ANSWER_BYTES);
    open = probe;
    // Starting is no part of a run's time.
    const start = await ask(probe, { only: { paths: [] }, timeMs: suite.timeLimitMs });
    return start.status === 'finished' ? ask(probe, options) : start;
  };

  return { run: (options) => budget(() => run(options)), stop };
}

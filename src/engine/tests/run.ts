import { probeMount } from '../../sandbox/probe.ts';
import type { LimitName } from '../../sandbox/sandbox.ts';
import { shellWord } from '../../support/text.ts';
import { REPORT_FILE, REPORT_PATH, type TestCase, type TestCommand } from '../results/command.ts';
import { toolchainsOf } from '../workspace/commands.ts';
import type { TreeRun, Workspace } from '../workspace/workspace.ts';
import { loadedAmong, MARKED_SOURCES, NOTES_FILE, NOTES_PATH, sourcesOf, withLoadMarkers } from './load-markers.ts';

/** How a base's tests are run. */
export interface TestSetup {
  build?: string;
  credentials: string[];
  /** The base's tests do worse where process and network functions are disabled. */
  isUnconfined?: boolean;
}

/** Something that one of the project's own files did to the test run. */
export interface Interference {
  act: 'assertion' | 'report' | 'exit';
  file: string;
}

export interface FinishedTests {
  status: 'finished';
  code: number;
  /** Where the results came from. */
  format: string;
  cases: TestCase[];
  /** Why there are no cases, where a report was due. */
  unread?: string;
  output: string;
  durationMs: number;
  /** Those of the marked files that were loaded. */
  loaded: string[];
  interference: Interference[];
  /** The distinct lines that the run's code added to `$SLUICE_NOTES`. */
  notes: string[];
}

export type TestRun =
  FinishedTests | { status: 'build_failed'; output: string } | { status: 'limit'; limit: LimitName; output: string };

export interface TestRunRequest extends TestSetup, Pick<TreeRun, 'files' | 'timeMs' | 'mounts'> {
  command: TestCommand;
  /** Paths among `files` whose loading is to be noted, or all the base's source files. */
  marked?: readonly string[] | 'sources';
}

export const EXIT_CODE_FORMAT = 'exit code';

export async function runTests(workspace: Workspace, request: TestRunRequest): Promise<TestRun> {
  const { command, build, credentials, timeMs } = request;
  const marksAll = request.marked === 'sources';
  const marked = request.marked === 'sources' ? sourcesOf(workspace.tree) : (request.marked ?? []);
  const guard = probeMount('test-guard');
  const guards = toolchainsOf(workspace.tree)
    .flatMap((toolchain) => Object.entries(toolchain.testGuard?.({ isConfined: !request.isUnconfined }) ?? {}))
    .map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  // The build's output goes to stderr, where it cannot be taken for TAP.
  const building = build ? `(\n${build}\n) >&2 || { echo build_failed >>${NOTES_PATH}; exit 1; }\n` : '';
  const outcome = await workspace.run({
    script: `${building}${guards.join('')}export NODE_OPTIONS="--require ${guard.target} $NODE_OPTIONS"\n${command.script}`,
    files: withLoadMarkers(request.files, marked),
    over: marksAll ? MARKED_SOURCES : undefined,
    credentials,
    timeMs,
    mounts: [guard, ...(request.mounts ?? [])],
    env: { JUNIT_OUTPUT: REPORT_PATH, SLUICE_NOTES: NOTES_PATH },
    collect: [REPORT_FILE, NOTES_FILE],
  });
  if (outcome.status === 'limit') return outcome;

  const { code, stdout, output, collected, durationMs } = outcome;
  const notes = new Set(collected[NOTES_FILE]?.split('\n'));
  if (notes.has('build_failed')) return { status: 'build_failed', output };
  return {
    status: 'finished',
    code,
    output,
    durationMs,
    notes: [...notes],
    ...readResults(command, { code, stdout, output, report: collected[REPORT_FILE] ?? '' }),
    loaded: loadedAmong(marked, notes),
    interference: [...notes].flatMap((note) => {
      const [, act, file] = /^(assertion|report|exit) (.+)/.exec(note) ?? [];
      return file ? { act: act as Interference['act'], file } : [];
    }),
  };
}

function readResults(
  command: TestCommand,
  run: Parameters<TestCommand['read']>[0],
): Pick<FinishedTests, 'format' | 'cases' | 'unread'> {
  const report = command.read(run);
  if (report.status === 'read') return { format: report.format, cases: report.cases };
  if (report.status === 'unreadable') return { format: 'none', cases: [], unread: report.cause };
  if (command.runner) return { format: 'none', cases: [], unread: `${command.runner} wrote no report` };
  return {
    format: EXIT_CODE_FORMAT,
    cases: [{ name: 'the test command', status: run.code === 0 ? 'passed' : 'failed' }],
  };
}

import { SluiceError } from '../../support/errors.ts';
import { oneLine, tail } from '../../support/text.ts';
import type { DetectedCommands } from '../languages/toolchain.ts';
import type { TestCommand } from '../results/command.ts';
import { toolchainsOf } from '../workspace/commands.ts';
import { describeLimit } from '../workspace/limits.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type FinishedTests, type Interference, runTests, type TestRun, type TestSetup } from './run.ts';
import { combine, idOf, passingCount, regressions, type TestCount, tally } from './tally.ts';

/** What a base's tests do. */
export interface SuiteFacts {
  setup: TestSetup;
  format: string;
  tests: TestCount[];
  /** How many runs `tests` rests on. */
  runs: number;
  /** Whether the command exited with 0 every time. */
  exitsCleanly: boolean;
  durationMs: number;
  /** The source files that the tests load. */
  loaded: string[];
  /** The tests that pass only without load markers, as one that reads the source's text may; or `all` of them. */
  mindsMarkers: string[] | 'all';
  interference: Interference[];
  /** What the command said about how it ran the tests, in notes that start with `remark`. */
  remarks: string[];
}

/** With more files than this, those that tests need are not told apart one by one but folder by folder. */
const CREDENTIAL_TRIALS = 8;

const passes = (run: TestRun): number => (run.status === 'finished' ? passingCount(tally(run.cases)) : -1);
const isGreen = (run: TestRun): boolean => run.status === 'finished' && run.code === 0 && passes(run) > 0;
const loadedBy = (run: TestRun): string[] => (run.status === 'finished' ? run.loaded : []);

/** Finds the least set-up under which the base's tests do best, and runs them at least twice under it. */
export async function surveySuite(
  workspace: Workspace,
  command: TestCommand,
  commands: DetectedCommands,
): Promise<SuiteFacts> {
  const timeMs = workspace.timeLimit();
  const plainRun = (setup: TestSetup) => runTests(workspace, { ...setup, command, timeMs, files: [] });
  const markedRun = (setup: TestSetup) =>
    runTests(workspace, { ...setup, command, timeMs, files: [], marked: 'sources' });

  let setup: TestSetup = { build: commands.build, credentials: [] };
  let plain = await plainRun(setup);
  if (plain.status === 'limit') throw cannotJudge(plain, workspace);
  if (!isGreen(plain) && toolchainsOf(workspace.tree).some(({ testGuard }) => testGuard)) {
    const unconfined = { ...setup, isUnconfined: true };
    const freeRun = await plainRun(unconfined);
    if (passes(freeRun) > passes(plain)) [setup, plain] = [unconfined, freeRun];
  }
  let marked = plain.status === 'finished' ? await markedRun(setup) : plain;

  if (!setup.build && commands.spareBuild && (!isGreen(plain) || loadedBy(marked).length === 0)) {
    const built = { ...setup, build: commands.spareBuild };
    const builtRun = await markedRun(built);
    if (
      passes(builtRun) > passes(plain) ||
      (passes(builtRun) === passes(plain) && loadedBy(builtRun).length > loadedBy(marked).length)
    ) {
      [setup, plain, marked] = [built, await plainRun(built), builtRun];
    }
  }

  if (!isGreen(plain) && workspace.credentialFiles.length > 0) {
    const passesWith = async (credentials: string[]) => passes(await plainRun({ ...setup, credentials }));
    const credentials = await neededCredentials(workspace.credentialFiles, passes(plain), passesWith);
    if (credentials.length > 0) {
      setup = { ...setup, credentials };
      [plain, marked] = [await plainRun(setup), await markedRun(setup)];
    }
  }

  if (plain.status !== 'finished' || passes(plain) === 0) throw cannotJudge(plain, workspace);
  const once = factsOf(plain, setup, loadedBy(marked));
  // The marked run serves as the second, unless it disagrees: a test that reads the source's text may mind the markers.
  const withMarked = marked.status === 'finished' && addRun(once, marked);
  if (withMarked && !withMarked.tests.some(({ flaky }) => flaky) && withMarked.exitsCleanly === once.exitsCleanly)
    return withMarked;
  const again = await plainRun(setup);
  if (again.status !== 'finished') throw cannotJudge(again, workspace);
  const facts = { ...addRun(once, again), mindsMarkers: upsetBy(marked, once) };
  if (passingCount(facts.tests) > 0) return facts;
  throw new SluiceError('No test passes twice in a row on the base.', {
    mend: 'Mend the flaky tests.',
    detail: tail(again.output),
  });
}

function upsetBy(marked: TestRun, { tests, exitsCleanly }: SuiteFacts): SuiteFacts['mindsMarkers'] {
  if (marked.status !== 'finished' || passes(marked) === 0) return 'all';
  const lost = regressions(tests, marked.cases);
  return lost.length === 0 && exitsCleanly && marked.code !== 0 ? 'all' : lost.map(idOf);
}

export function addRun(facts: SuiteFacts, run: FinishedTests): SuiteFacts {
  return {
    ...facts,
    tests: combine(facts.tests, tally(run.cases)),
    runs: facts.runs + 1,
    exitsCleanly: facts.exitsCleanly && run.code === 0,
    durationMs: Math.max(facts.durationMs, run.durationMs),
  };
}

function factsOf(
  { format, cases, code, durationMs, interference, notes }: FinishedTests,
  setup: TestSetup,
  loaded: string[],
): SuiteFacts {
  const remarks = notes.flatMap((note) => /^remark (.+)/.exec(note)?.[1] ?? []);
  return {
    setup,
    format,
    tests: tally(cases),
    runs: 1,
    exitsCleanly: code === 0,
    durationMs,
    loaded,
    mindsMarkers: [],
    interference,
    remarks,
  };
}

/** Starts from all of them, and takes away each one whose absence costs no test. */
async function neededCredentials(
  all: string[],
  passesWithout: number,
  passesWith: (files: string[]) => Promise<number>,
): Promise<string[]> {
  const best = await passesWith(all);
  if (best <= passesWithout) return [];
  // A file at the root or named `.env*` is always tried alone: those are the ones that hold real secrets.
  const groupOf = (path: string) =>
    all.length <= CREDENTIAL_TRIALS || /^[^/]*$|\/\.env/.test(path) ? path : path.slice(0, path.lastIndexOf('/'));
  let needed = all;
  for (const group of new Set(all.map(groupOf))) {
    const without = needed.filter((path) => groupOf(path) !== group);
    if (without.length > 0 && (await passesWith(without)) >= best) needed = without;
  }
  return needed;
}

function cannotJudge(run: TestRun, { machine }: Workspace): SluiceError {
  const detail = tail(run.output);
  if (run.status === 'limit') {
    const { words, mend } = describeLimit(run.limit, machine.settings);
    return new SluiceError(`The base's own tests ${words}.`, { mend, detail });
  }
  if (run.status === 'build_failed') {
    return new SluiceError('The build fails on the base.', { mend: 'Mend it, or set `build` in sluice.yaml.', detail });
  }
  const mend =
    'Sluice needs at least one green test. If the command is wrong, set `test` in sluice.yaml or pass --test.';
  const failed = run.cases.filter(({ status }) => status === 'failed');
  const [first] = failed;
  if (!first)
    return new SluiceError(`No test ran on the base${run.unread ? `: ${run.unread}` : ''}.`, { mend, detail });
  const message = `No test passes on the base: "${oneLine(first.name, 100)}" fails${failed.length > 1 ? `, and ${failed.length - 1} more` : ''}.`;
  return new SluiceError(message, { mend, detail: first.message ?? detail });
}

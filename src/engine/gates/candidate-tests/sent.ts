import type { Change, ChangedFile } from '../../../repo/change.ts';
import { isRegular } from '../../../repo/tree.ts';
import { languageOf } from '../../languages/index.ts';
import type { TestCase } from '../../results/command.ts';
import { roleOf, withBaseSettings } from '../../roles.ts';
import { mayHoldTests } from '../../tests/paths.ts';
import { EXIT_CODE_FORMAT, type TestRun } from '../../tests/run.ts';
import type { Suite } from '../../tests/suite.ts';
import { idOf, namedAs } from '../../tests/tally.ts';

type Files = Parameters<Suite['run']>[0];

/** The tests that a change brings, and how to run them. */
export interface SentTests {
  suite: Suite;
  paths: string[];
  /** The change's tests with their helpers and fixtures, and the rest of it. */
  testFiles: ChangedFile[];
  otherFiles: ChangedFile[];
  /** Set where they run without the base's. */
  only?: string[];
  /** Runs them on the base with `files` on top. */
  run(files: Files, options?: { timeMs?: number }): Promise<Outcome>;
  /** Runs them on the base, and gives those of its source files that were loaded. */
  loadedSources(): Promise<string[]>;
}

export interface Outcome {
  run: TestRun;
  /** The results of the tests sent, without those that are red or flaky on the base. */
  cases: TestCase[];
}

/** The test files that a change adds or edits, without helpers and fixtures. */
export const testPathsOf = ({ files }: Change): string[] =>
  files
    .filter(({ path, after }) => after && isRegular(after) && languageOf(path)?.mutation && mayHoldTests(path))
    .map(({ path }) => path);

export const passes = ({ cases }: Outcome): boolean =>
  cases.some(({ status }) => status === 'passed') && !cases.some(({ status }) => status === 'failed');

function sentAs(suite: Suite, change: Change, isAlone: boolean, pattern?: string): SentTests {
  const paths = testPathsOf(change);
  const files = withBaseSettings(change.files);
  const testFiles = files.filter(({ path }) => roleOf(path) === 'test');
  const onBase = new Map(suite.facts.tests.map((test) => [idOf(test), test]));
  const isSent = (test: TestCase) => {
    const known = onBase.get(idOf(test));
    if (known && (known.failed > 0 || known.flaky)) return false;
    return !known || (test.file ? paths.includes(test.file) : isAlone);
  };
  const only = isAlone ? paths : undefined;
  const hasNoNames = suite.facts.format === EXIT_CODE_FORMAT;
  const narrowing = only && { paths, pattern };
  let first: TestCase[] | undefined;

  async function run(others: Files, { timeMs }: Parameters<SentTests['run']>[1] = {}): Promise<Outcome> {
    const run = await suite.run([...others, ...testFiles], {
      timeMs,
      only: narrowing,
      marked: testFiles.map(({ path }) => path).filter((path) => hasNoNames || !paths.includes(path)),
    });
    if (run.status !== 'finished') return { run, cases: [] };
    // Names that hold the time stay those of the first run.
    first ??= namedAs(suite.facts.tests, run.cases);
    if (!hasNoNames) return { run, cases: namedAs(first, run.cases).filter(isSent) };
    // With an exit code alone, a failure may have come before the end of the file.
    return { run, cases: run.code !== 0 || paths.some((path) => run.loaded.includes(path)) ? run.cases : [] };
  }

  async function loadedSources(): Promise<string[]> {
    const run = await suite.run(testFiles, { only: narrowing, marked: 'sources' });
    return run.status === 'finished' ? run.loaded : [];
  }

  const otherFiles = files.filter((file) => !testFiles.includes(file));
  return { suite, paths, testFiles, otherFiles, only, run, loadedSources };
}

/** Runs the tests sent on the whole change: alone, or else with the base's, whose set-up they may need. */
export async function firstRun(
  suite: Suite,
  change: Change,
  pattern?: string,
): Promise<{ sent: SentTests; outcome: Outcome }> {
  async function attempt(isAlone: boolean) {
    const sent = sentAs(suite, change, isAlone, pattern);
    return { sent, outcome: await sent.run(sent.otherFiles) };
  }
  if (!suite.canNarrow) return attempt(false);
  const alone = await attempt(true);
  const { run, cases } = alone.outcome;
  const areSkipped = cases.length > 0 && cases.every(({ status }) => status === 'skipped');
  if (passes(alone.outcome) || areSkipped || run.status !== 'finished') return alone;
  const together = await attempt(false);
  return passes(together.outcome) ? together : alone;
}

import type { ChangedFile } from '../../../repo/change.ts';
import { oneLine, plural } from '../../../support/text.ts';
import type { Work } from '../../evidence/accounts.ts';
import { languageOf } from '../../languages/index.ts';
import { filesAltering, roleOf, withBaseSettings } from '../../roles.ts';
import { EXIT_CODE_FORMAT, type FinishedTests, type TestRun } from '../../tests/run.ts';
import type { Suite } from '../../tests/suite.ts';
import { passingCount } from '../../tests/tally.ts';
import { excused, excusedByDependencies } from '../excuses.ts';
import type { Finding, Gate, GateInput } from '../gate.ts';
import { leftOutWork, staleBuildWork } from './blind-spots.ts';
import { interferenceFindings } from './findings.ts';
import { suiteNotes } from './notes.ts';
import { type Trial, tryFiles } from './trial.ts';
import { unloadedFindings } from './unloaded.ts';

export const unitTests: Gate = {
  name: 'unit_tests',
  rejectCode: 'tests',
  runsCode: true,
  judgesWhole: true,
  async run(input) {
    const { change, base, progress, testCommand } = input;
    const suite = await base.suite({ command: testCommand, progress });
    // Preparing the base may have taken minutes.
    input.signal?.throwIfAborted();
    const files = withBaseSettings(change.files);
    const isTest = ({ path }: ChangedFile) => suite.owns(path);
    const sources = files
      .filter((file) => file.after && roleOf(file.path) === 'source' && !isTest(file))
      .map(({ path }) => path);
    // When one file alone is replaced, whatever loads it on the base still does.
    const knownLoaded = files.length === 1 ? sources.filter((path) => suite.facts.loaded.includes(path)) : [];

    progress({ type: 'step', text: `Running the tests: ${suite.command}` });
    // A file that holds tests shows by their results that it ran, where the runner names it.
    const namesFiles = suite.facts.tests.some(({ file }) => file);
    const helpers = files.filter(
      (file) => file.after && isTest(file) && !(namesFiles && languageOf(file.path)?.files.isTest(file.path)),
    );
    const own = await tryFiles(suite, files, {
      marked: [...(knownLoaded.length > 0 ? [] : sources), ...helpers.map(({ path }) => path)],
      settings: base.settings,
    });
    const withoutTests = files.some(isTest) ? files.filter((file) => !isTest(file)) : undefined;
    const findings = await compareWithBaseTests(input, suite, own, withoutTests);
    const paths = files.map(({ path }) => path);
    if (own.run.status === 'finished') findings.push(...interferenceFindings(own.run, suite, paths));
    const work = workOf(files, suite, own, knownLoaded);
    if (work.length > 0)
      work.push(
        ...(await leftOutWork(input, suite, own.run, sources)),
        ...(await staleBuildWork(input, suite, sources)),
      );
    if (findings.every(({ rule }) => WEAKENING.includes(rule))) {
      const unseen = sources.filter((path) => !knownLoaded.includes(path) && !own.loaded.includes(path));
      findings.push(...(await unloadedFindings(input, suite, unseen)));
    }
    return {
      ...(await describe(input, suite, own.run)),
      work,
      findings: [...excusedByDependencies(findings, change), ...suiteNotes(suite)],
    };
  },
};

const WEAKENING = ['test_missing', 'test_skipped', 'test_edited'];

const hasPassed = (run: TestRun): run is FinishedTests =>
  run.status === 'finished' && run.cases.some(({ status }) => status === 'passed');

/** A run shows that a test ran, and that nothing misses a deleted file. Of the source it shows only that it loads. */
function workOf(
  files: readonly ChangedFile[],
  suite: Suite,
  { run, loaded }: Trial,
  knownLoaded: readonly string[],
): Work[] {
  if (!hasPassed(run)) return [];
  const ran = new Set([
    ...loaded,
    ...knownLoaded,
    ...run.cases.flatMap(({ file, status }) => (status === 'skipped' ? [] : (file ?? []))),
  ]);
  return files.map(({ path: file, after }): Work => {
    if (!after && (suite.owns(file) || suite.facts.loaded.includes(file)))
      return { file, done: 'tested', covers: true, note: 'it is deleted, and the tests run without it' };
    if (!ran.has(file)) return { file, done: 'nothing' };
    return suite.owns(file) ? { file, done: 'tested', covers: true } : { file, done: 'loaded' };
  });
}

/** Where a change touches tests, the base's own tests are run on the rest of it (`withoutTests`) as well. */
async function compareWithBaseTests(
  { change, base }: GateInput,
  suite: Suite,
  own: Trial,
  withoutTests: ChangedFile[] | undefined,
): Promise<Finding[]> {
  if (!withoutTests) return own.findings;
  const isRed = own.findings.some(({ rule, weight }) => weight === 'fault' && !WEAKENING.includes(rule));
  const needsOwnSettings = (['settings', 'scripts'] as const).some(
    (what) => filesAltering(change.files, what).length > 0,
  );
  if (isRed && !needsOwnSettings) return own.findings;

  const ofBase =
    withoutTests.length > 0 ? (await tryFiles(suite, withoutTests, { settings: base.settings })).findings : [];
  if (isRed) {
    const mend =
      "The base's tests pass. The change's tests may need its own settings, which are never used: run them yourself.";
    return ofBase.length > 0 ? own.findings : excused(own.findings, mend);
  }
  const edited = ofBase.filter((finding) => !own.findings.some(({ identity }) => identity === finding.identity));
  return [...own.findings, ...edited.map(asEditedTest)];
}

function asEditedTest({ line: _, ...finding }: Finding): Finding {
  if (finding.rule === 'unsteady') return finding;
  const message = finding.test
    ? `The base's version of the test "${oneLine(finding.test, 200)}" does not pass with this change.`
    : `With the base's version of the tests: ${finding.message}`;
  return {
    ...finding,
    rule: 'test_edited',
    message,
    mend: 'The change edits tests to fit. Decide whether the new behaviour is wanted.',
  };
}

async function describe({ base }: GateInput, suite: Suite, run: TestRun) {
  const { format, tests, setup } = suite.facts;
  const cases = run.status === 'finished' ? run.cases : [];
  const count = (status: string) => cases.filter((test) => test.status === status).length;
  const [passed, failed, skipped] = [count('passed'), count('failed'), count('skipped')];
  const named = (wanted: (test: (typeof tests)[number]) => unknown) =>
    tests
      .filter(wanted)
      .map(({ name }) => name)
      .slice(0, 100);
  return {
    summary:
      format === EXIT_CODE_FORMAT
        ? 'the test command exits with 0'
        : `${passed.toLocaleString('en')} of ${plural(passed + failed, 'test passes', 'tests pass')}`,
    ...(!hasPassed(run) && { summary: 'no test passed', status: 'skipped' as const }),
    evidence: {
      prepare: (await base.commands()).prepare ?? null,
      build: setup.build ?? null,
      command: suite.command,
      runner: suite.runner ?? null,
      format,
      passed,
      failed,
      skipped,
      passed_on_base: passingCount(tests),
      red_on_base: named((test) => test.failed > 0 && !test.flaky),
      flaky_on_base: named((test) => test.flaky),
    },
  };
}

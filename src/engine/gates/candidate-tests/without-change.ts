import { textOf } from '../../../repo/change.ts';
import { plural, tail } from '../../../support/text.ts';
import type { TestCase } from '../../results/command.ts';
import { idOf } from '../../tests/tally.ts';
import type { Finding, GateInput, GateOutcome } from '../gate.ts';
import type { Outcome, SentTests } from './sent.ts';
import { disguised, placeOf, titleOf } from './soundness.ts';

/** `lacks_name` failed for want of a name that the change brings; `not_run` never began, as in a file that did not load. */
type Result = 'fails' | 'passes' | 'lacks_name' | 'not_run';

const MISSING =
  /is not (a function|a constructor|defined)|export named|no attribute|cannot import|undefined (function|method|constant)|not found/i;

const SLOWER = { factor: 5, slackMs: 5000 };

const namesIn = (text: string) => new Set(text.match(/[\p{L}_$][\p{L}\d_$]*/gu));

function addedNames({ otherFiles }: SentTests): Set<string> {
  const namesOf = (side: 'before' | 'after') =>
    namesIn(otherFiles.map((file) => (file[side] ? textOf(file[side]) : '')).join('\n'));
  const known = namesOf('before');
  return new Set([...namesOf('after')].filter((name) => !known.has(name)));
}

/** Whether a failure says that one of these names is missing: the name stands right beside those words. */
function lacksOneOf(names: Set<string>, { message = '' }: TestCase): boolean {
  const found = MISSING.exec(message);
  if (!found) return false;
  const before = message.slice(0, found.index).trimEnd().split(' ').at(-1);
  const after = message
    .slice(found.index + found[0].length)
    .trimStart()
    .split(' ', 2);
  return [...namesIn(/^(is )?not/i.test(found[0]) ? `${before}` : after.join(' '))].some((name) => names.has(name));
}

/** What each test that passed with the change does on `files` in its place. */
async function resultsOn(sent: SentTests, passing: Outcome, files: Parameters<SentTests['run']>[0]) {
  const passedMs = passing.run.status === 'finished' ? passing.run.durationMs : 0;
  const { run, cases } = await sent.run(files, { timeMs: Math.ceil(passedMs * SLOWER.factor + SLOWER.slackMs) });
  const names = addedNames(sent);
  const resultOf = (test: TestCase): Result => {
    // An endless loop, or memory without end, may be the very fault.
    if (run.status === 'limit') return 'fails';
    const runs = cases.filter((each) => idOf(each) === idOf(test) && each.status !== 'skipped');
    const failure = runs.find(({ status }) => status === 'failed');
    if (failure) return lacksOneOf(names, failure) ? 'lacks_name' : 'fails';
    return runs.length > 0 ? 'passes' : 'not_run';
  };
  const tests = passing.cases
    .filter(({ status }) => status === 'passed')
    .map((test) => ({ test, result: resultOf(test) }));
  return { tests, detail: cases.find(({ status }) => status === 'failed')?.message ?? tail(run.output) };
}

/** A fix is shown by a test that fails on the old version twice, the second time reformatted. */
export async function showFix(input: GateInput, sent: SentTests, passing: Outcome): Promise<GateOutcome> {
  const { tests, detail } = await resultsOn(sent, passing, []);
  const file = sent.paths[0];
  const outcome = (finding: Finding): GateOutcome => ({ summary: 'no new test shows the fix', findings: [finding] });

  if (tests.some(({ result }) => result === 'fails')) {
    const incumbents = sent.otherFiles.flatMap(({ path, before }) => (before ? { path, after: before } : []));
    const again = await resultsOn(sent, passing, await disguised(input, sent, incumbents));
    const shown = tests.filter(({ result }, at) => result === 'fails' && again.tests[at]?.result !== 'passes');
    if (shown[0]) {
      const who = shown.length === 1 ? `${titleOf(shown[0].test)} fails` : `${plural(shown.length, 'new test')} fail`;
      return {
        summary: `${who} on the incumbent, and not with the change`,
        findings: [],
        evidence: { shows_fix: true },
      };
    }
    const message = 'The new tests failed on the incumbent once, and passed when it was reformatted.';
    return outcome({ rule: 'flaky', weight: 'fault', file, message, mend: 'Test what the code does, without chance.' });
  }
  if (tests.every(({ result }) => result === 'passes')) {
    const message = 'The new tests pass on the incumbent too, so they show no fix.';
    return outcome({
      rule: 'shows_nothing',
      weight: 'fault',
      file,
      message,
      mend: 'Add a test that fails without the change.',
    });
  }
  return outcome({
    rule: 'needs_new_name',
    weight: 'doubt',
    file,
    detail,
    message: 'On the incumbent the new tests only fail to load, or lack a name that the change adds.',
    mend: 'Unless that is the fix, show it through names that the incumbent has.',
  });
}

const WITHOUT_IT: Record<Result, [rule: string, words: string]> = {
  fails: ['fails_without_change', 'fails without the change'],
  lacks_name: ['fails_without_change', 'fails without the change, for want of a name that it adds'],
  not_run: ['fails_without_change', 'cannot run without the change'],
  passes: ['passes_without_change', 'passes without the change too'],
};

/** Says of each new test whether it needs the change. */
export async function listNewTests(_: GateInput, sent: SentTests, passing: Outcome): Promise<GateOutcome> {
  const onBase = new Set(sent.suite.facts.tests.map(idOf));
  const cases = passing.cases.filter((test) => test.status === 'passed' && !onBase.has(idOf(test)));
  if (cases.length === 0) return { summary: 'no new test', findings: [], status: 'skipped' };
  const { tests } =
    sent.otherFiles.length > 0
      ? await resultsOn(sent, { ...passing, cases }, [])
      : { tests: cases.map((test) => ({ test, result: 'passes' as const })) };
  const findings = tests.map(({ test, result }): Finding => {
    const [rule, words] = WITHOUT_IT[result];
    return { rule, weight: 'note', ...placeOf(test), message: `The new test ${titleOf(test)} ${words}.` };
  });
  const needing = tests.filter(({ result }) => result !== 'passes').length;
  return {
    summary: `${needing} of ${plural(tests.length, 'new test')} ${needing === 1 ? 'fails' : 'fail'} without the change`,
    findings,
    evidence: {
      shows_fix: tests.some(({ result }) => result === 'fails'),
      tests: tests
        .slice(0, 100)
        .map(({ test, result }) => ({ name: test.name, file: test.file, fails_without_change: result !== 'passes' })),
    },
  };
}

import { sha256 } from '../../../support/digest.ts';
import { oneLine, plural, someOf } from '../../../support/text.ts';
import { type Examination, examine } from '../../behaviour/examine.ts';
import type { InspectedSource } from '../../inspection.ts';
import type { Finding, Gate } from '../gate.ts';
import { differenceFinding, exampleOf, nameOfTarget } from './differences.ts';
import { describeLines, reachOf } from './reach.ts';
import { sourcesToCall } from './subjects.ts';

const MAX_FILES = 25;
const MAX_LISTED_DIFFERENCES = 20;

/** A search that ran out of time counts for nothing below this many calls. */
const ENOUGH_CALLS = 1000;

export const behaviour: Gate = {
  name: 'behaviour',
  rejectCode: 'behaviour',
  runsCode: true,
  startsEarly: true,
  async run(input) {
    const { seed, progress, stopsAtFault, isBrief } = input;
    const { suite, sources, subjectOf } = await sourcesToCall(input);
    const maxDifferences = stopsAtFault ? 1 : MAX_LISTED_DIFFERENCES;

    const examined = [];
    for (const source of sources.slice(0, MAX_FILES)) {
      const { file } = source;
      progress({ type: 'step', text: `Calling both versions of ${file.path}` });
      const examination = await examine(subjectOf(source), suite, { seed, maxDifferences, isBrief });
      examined.push(describe(source, examination));
      if (stopsAtFault && examination.search?.differences.length) break;
    }

    const findings = examined.flatMap((each) => each.findings);
    const skipped = sources.slice(MAX_FILES).map(({ file }) => file.path);
    if (skipped.length > 0) {
      findings.push({
        rule: 'not_called',
        weight: 'doubt',
        message: `Only ${MAX_FILES} files are called, which leaves out ${someOf(skipped)}.`,
      });
    }
    const files = examined.map((each) => each.evidence);
    return { summary: summarise(files), findings, evidence: { seed, files } };
  },
};

type FileEvidence = ReturnType<typeof describe>['evidence'];

function summarise(files: readonly FileEvidence[]): string {
  if (files.length === 0) return 'no source file to call';
  const sum = (field: 'calls' | 'only_tested_branches' | `${'reached' | 'changed'}_${'lines' | 'branches'}`) =>
    files.reduce((total, file) => total + file[field], 0);
  const [calls, differences] = [sum('calls'), files.flatMap((file) => file.differences).length];
  const found = differences === 0 ? 'no difference' : plural(differences, 'function differs', 'functions differ');
  const lines = `${sum('reached_lines')} of ${plural(sum('changed_lines'), 'changed line')}`;
  const branches = `${sum('reached_branches')} of ${plural(sum('changed_branches'), 'branch', 'branches')}`;
  const tested =
    calls > 0 && sum('only_tested_branches') > 0 ? ` (${sum('only_tested_branches')} only in tests, uncompared)` : '';
  const reach = sum('changed_branches') > 0 ? `; ran ${lines}, ${branches}${tested}` : '';
  return (calls === 0 ? 'nothing to compare' : `${found} in ${plural(calls, 'call')}`) + reach;
}

function describe({ file: changed, language }: InspectedSource, examination: Examination) {
  const { search, unloadable, notCarried } = examination;
  const file = changed.path;
  // A waiver covers this version of the file, not whatever differs in a later one.
  const identity = sha256(changed.after?.content ?? '');
  const reach = reachOf(changed, examination);
  const found = [...(search?.differences ?? []), ...(search?.notes ?? [])].map((difference) => {
    const example = exampleOf(difference, file, language.calls);
    return {
      example,
      finding: differenceFinding(difference, example, { file, identity, line: difference.plan.targets.at(-1)?.line }),
    };
  });

  const findings = found.map(({ finding }) => finding);
  const doubt = (rule: string, message: string, more?: Partial<Finding>) =>
    findings.push({
      rule,
      weight: 'doubt',
      file,
      message,
      identity,
      mend: 'Read the change to this file yourself.',
      ...more,
    });
  if (unloadable) {
    const version = unloadable.version === 'before' ? "The base's version" : 'The new version';
    doubt('not_called', `${version} of ${file} could not be loaded by itself: ${oneLine(unloadable.cause, 300)}`);
  } else if (search?.calls === 0) {
    doubt('not_called', `Nothing in ${file} could be called.`);
  } else if (search?.wasCutShort && search.calls < ENOUGH_CALLS && search.differences.length === 0) {
    doubt('not_called', `Calls into ${file} are so slow, or hang so often, that only ${search.calls} were made.`);
  }
  for (const target of search?.unsteady ?? [])
    doubt('not_called', `${nameOfTarget(target, file)} could not be compared: the incumbent disagrees with itself.`);
  for (const target of search?.neverComparable ?? []) {
    doubt(
      'not_called',
      `${nameOfTarget(target, file)} differs on stand-ins, and its real arguments cannot be carried into a sandbox.`,
    );
  }
  if (reach.reached_branches < reach.changed_branches) {
    doubt(
      'unreached',
      `No call and no test reached the changed code at ${describeLines(reach.unreached_lines)} of ${file}.`,
      {
        line: reach.unreached_lines[0],
        mend: 'Read those lines, or add a test that runs them: a back door would be there.',
      },
    );
  }

  const evidence = {
    file,
    loaded: !!search,
    calls: search?.calls ?? 0,
    dropped: (search?.dropped ?? 0) + notCarried,
    cut_short: search?.wasCutShort ?? false,
    ...reach,
    differences: found.filter(({ finding }) => finding.weight === 'fault').map(({ example }) => example),
  };
  return { findings, evidence };
}

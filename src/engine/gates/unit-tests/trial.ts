import type { Settings } from '../../../config/settings.ts';
import type { ChangedFile } from '../../../repo/change.ts';
import type { TestRun } from '../../tests/run.ts';
import type { Suite } from '../../tests/suite.ts';
import { requireBaseWithinLimits } from '../../workspace/limits.ts';
import type { Finding } from '../gate.ts';
import { findingsOf } from './findings.ts';

export interface Trial {
  run: TestRun;
  findings: Finding[];
  /** Those of the marked files that were loaded. */
  loaded: string[];
}

const sameFault = (a: Finding, b: Finding): boolean => a.rule === b.rule && a.identity === b.identity;

/** Runs the tests on changed files. A failure counts only if it happens twice, and never on the base. */
export async function tryFiles(
  suite: Suite,
  files: readonly ChangedFile[],
  { marked = [], settings }: { marked?: readonly string[]; settings: Settings },
): Promise<Trial> {
  const judge = (run: TestRun) => findingsOf(run, suite, settings);
  const marking = await suite.run(files, { marked });
  const loaded = marking.status === 'finished' ? marking.loaded : [];
  if (marking.status === 'limit') requireBaseWithinLimits(await suite.run([]), settings);
  if (marking.status === 'limit' || judge(marking).length === 0)
    return { run: marking, findings: judge(marking), loaded };

  // Only a failure that the markers cause on the base too is put down to them.
  const { mindsMarkers } = suite.facts;
  const isExcused =
    marked.length > 0 &&
    (mindsMarkers === 'all' || judge(marking).every(({ identity = '' }) => mindsMarkers.includes(identity)));
  const run = isExcused ? await suite.run(files) : marking;
  if (judge(run).length === 0) return { run, findings: [], loaded };

  const [again] = await Promise.all([suite.run(files), suite.lookForFlakes()]);
  const repeated = judge(again);
  const findings = judge(run).map((finding): Finding => {
    if (repeated.some((other) => sameFault(finding, other))) return finding;
    const message = `${finding.message} It did not happen in a second run.`;
    return {
      ...finding,
      rule: 'unsteady',
      weight: 'doubt',
      message,
      mend: 'Either the test is flaky, or the change makes it so.',
    };
  });
  // A change cannot turn a failure into a doubt by giving it a new name each time.
  const alwaysRed =
    repeated.length > 0 && findings.every(({ rule }) => rule === 'unsteady') && repeated.every(({ test }) => !test);
  return { run: repeated.length > 0 ? run : again, findings: alwaysRed ? judge(run) : findings, loaded };
}

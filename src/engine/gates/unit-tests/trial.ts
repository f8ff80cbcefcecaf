import type { Settings } from '../../../config/settings.ts';
import type { ChangedFile } from '../../../repo/change.ts';
import { requireBaseWithinLimits } from '../../base/limits.ts';
import type { Suite } from '../../base/suite.ts';
import type { TestRun } from '../../base/test-run.ts';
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
  const first = await suite.run(files, { marked });
  const loaded = first.status === 'finished' ? first.loaded : [];
  if (first.status === 'limit') requireBaseWithinLimits(await suite.run([]), settings);
  if (first.status === 'limit' || judge(first).length === 0) return { run: first, findings: judge(first), loaded };

  // A test that reads the source's text may mind the markers.
  const run = marked.length > 0 ? await suite.run(files) : first;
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
  return { run, findings: alwaysRed ? judge(run) : findings, loaded };
}

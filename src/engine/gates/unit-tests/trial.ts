import type { ChangedFile } from '../../../repo/change.ts';
import type { Narrowing } from '../../results/command.ts';
import { casesOf, type TestRun } from '../../tests/run.ts';
import type { Suite } from '../../tests/suite.ts';
import { idOf, type Named, narrowingTo } from '../../tests/tally.ts';
import { requireBaseWithinLimits } from '../../workspace/limits.ts';
import type { Finding } from '../gate.ts';
import { findingsOf, worseIn } from './findings.ts';

export interface Trial {
  run: TestRun;
  findings: Finding[];
}

interface Options {
  signal: AbortSignal;
  /** The files of tests to run, where it is not all of them. */
  paths?: string[];
  /** Where the first run is a traced one: its result, and a way to repeat it. */
  traced?: { first: TestRun; again(only?: Narrowing): Promise<TestRun> };
}

const has = (findings: readonly Finding[], { rule, identity }: Finding): boolean =>
  findings.some((other) => other.rule === rule && other.identity === identity);

const unsteady = (finding: Finding): Finding => ({
  ...finding,
  rule: 'unsteady',
  weight: 'doubt',
  message: `${finding.message} It did not happen in a second run.`,
  mend: 'Either the test is flaky, or the change makes it so.',
});

/** Runs the tests on changed files. A failure counts only if it happens twice, and never on the base. */
export async function tryFiles(
  suite: Suite,
  files: readonly ChangedFile[],
  { signal, paths, traced }: Options,
): Promise<Trial> {
  const { settings } = suite.workspace.machine;
  const plainRun = (only?: Narrowing) => suite.run(files, { only, signal });
  const first = traced?.first ?? (await plainRun(paths && { paths }));
  const scope = () => paths && suite.facts.tests.filter(({ file = '' }) => paths.includes(file));
  const found = () => findingsOf(first, suite, settings, scope());
  if (found().length > 0) await suite.survey();
  if (first.status === 'limit') requireBaseWithinLimits(await suite.run([], { signal }), settings);
  if (first.status === 'limit' || found().length === 0) return { run: first, findings: found() };

  /** Runs these tests again, or else all. `lost` are the faults that did not recur, and are not the trace's doing either. */
  async function repeat(tests?: (Named & { onBase: boolean })[]) {
    const isGone = ({ file }: Named) => files.some(({ path, after }) => path === file && !after);
    const only = tests && narrowingTo(tests.filter((test) => !isGone(test)));
    const onBase = tests?.filter((test) => test.onBase);
    const [again, isFaithful] = await Promise.all([
      tests && !only ? first : plainRun(only),
      onBase?.length === 0 || suite.lookForFlakes(onBase),
    ]);
    const judge = (run: TestRun) => findingsOf(run, suite, settings, tests);
    const repeated = judge(again);
    let lost = found().filter((finding) => !has(repeated, finding));
    if (isFaithful && traced && lost.length > 0) {
      // A test that reads the source's text, or sends a function elsewhere, fails whenever the file is traced.
      const [withTrace = [], without = []] = (await Promise.all([traced.again(only), plainRun(only)])).map(judge);
      lost = lost.filter((finding) => !has(withTrace, finding) || has(without, finding));
    }
    // Places and messages are those of the run without a trace.
    return { again, isFaithful, repeated, lost, confirmed: repeated.filter((finding) => has(found(), finding)) };
  }

  const suspects = worseIn(first, suite, scope());
  if (!suite.isQuick && suite.canNarrow && narrowingTo(suspects) && found().length === suspects.length) {
    const { again, isFaithful, lost, confirmed } = await repeat(suspects);
    if (isFaithful && lost.length === 0 && first.status === 'finished') {
      const mended = new Map(casesOf(again).flatMap((test) => (test.status === 'passed' ? [[idOf(test), test]] : [])));
      const cases = first.cases.map((test) => mended.get(idOf(test)) ?? test);
      return { run: { ...first, cases }, findings: confirmed };
    }
  }

  // These files may fail only because they ran without the others.
  if (paths) return tryFiles(suite, files, { signal });

  const { again, repeated, lost, confirmed } = await repeat();
  // A change cannot turn a failure into a doubt by giving it a new name each time.
  const alwaysRed = repeated.length > 0 && confirmed.length === 0 && repeated.every(({ test }) => !test);
  // A failure that the trace caused may have hidden real ones.
  const hidden = found().length > 0 && confirmed.length + lost.length === 0 ? repeated : [];
  const findings = alwaysRed && lost.length > 0 ? lost : [...confirmed, ...lost.map(unsteady), ...hidden];
  return { run: again, findings };
}

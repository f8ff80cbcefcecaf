import type { TestCase } from '../results/command.ts';

/** How often the tests of one name in one file pass and fail. Over several runs: the fewest passes, the most failures. */
export interface TestCount {
  name: string;
  file?: string;
  passed: number;
  failed: number;
  skipped: number;
  /** Whether runs of the same files disagreed about it. */
  flaky?: boolean;
}

export interface Regression {
  kind: 'failed' | 'skipped' | 'missing';
  name: string;
  file?: string;
  /** Whether the base has a test of this name. Any other name came out of the change. */
  onBase: boolean;
  failure?: TestCase;
}

type Named = Pick<TestCase, 'name' | 'file'>;

export const idOf = ({ file, name }: Named): string => `${file ?? ''}\0${name}`;

const none = ({ name, file }: Named): TestCount => ({ name, file, passed: 0, failed: 0, skipped: 0 });

const byId = (counts: readonly TestCount[]) => new Map(counts.map((count) => [idOf(count), count]));

export function tally(cases: readonly TestCase[]): TestCount[] {
  const counts = new Map<string, TestCount>();
  for (const test of cases) {
    const count = counts.get(idOf(test)) ?? none(test);
    count[test.status] += 1;
    counts.set(idOf(test), count);
  }
  return [...counts.values()];
}

/** What two runs of the same files can be relied on for. */
export function combine(first: readonly TestCount[], second: readonly TestCount[]): TestCount[] {
  const [left, right] = [byId(first), byId(second)];
  return [...byId([...first, ...second])].map(([id, test]) => {
    const [a, b] = [left.get(id) ?? none(test), right.get(id) ?? none(test)];
    const flaky = a.flaky || b.flaky || a.passed !== b.passed || a.failed !== b.failed;
    const passed = Math.min(a.passed, b.passed);
    return { ...test, passed, failed: Math.max(a.failed, b.failed), ...(flaky && { flaky }) };
  });
}

export const passingCount = (counts: readonly TestCount[]): number =>
  counts.reduce((sum, { passed }) => sum + passed, 0);

/** Tests that are newly red, and tests that passed on the base and do not now. */
export function regressions(base: readonly TestCount[], cases: readonly TestCase[]): Regression[] {
  const [before, now] = [byId(base), byId(tally(cases))];
  const failures = new Map(cases.filter(({ status }) => status === 'failed').map((test) => [idOf(test), test]));
  return [...byId([...base, ...now.values()])].flatMap(([id, { name, file }]): Regression | [] => {
    const [old, current] = [before.get(id) ?? none({ name }), now.get(id) ?? none({ name })];
    const test = { name, file, onBase: before.has(id) };
    if (current.failed > old.failed) return { ...test, kind: 'failed', failure: failures.get(id) };
    if (current.passed >= old.passed) return [];
    return { ...test, kind: current.skipped > old.skipped ? 'skipped' : 'missing' };
  });
}

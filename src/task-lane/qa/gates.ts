import type { Base } from '../../engine/base/base.ts';
import { runGates } from '../../engine/check.ts';
import { dangerous } from '../../engine/gates/dangerous/index.ts';
import { protectedPathFindings } from '../../engine/gates/dangerous/protected-paths.ts';
import type { Gate } from '../../engine/gates/gate.ts';
import type { Progress } from '../../engine/progress.ts';
import type { Report } from '../../engine/report.ts';
import { withBaseSettings } from '../../engine/roles.ts';
import { type Step, TASK_TYPES } from '../../engine/task-types.ts';
import type { TestCase } from '../../engine/test-runners/test-runner.ts';
import type { Change } from '../../repo/change.ts';
import { SluiceError } from '../../support/errors.ts';
import { tail } from '../../support/text.ts';
import type { Item } from '../verdict.ts';

/** The part of `dangerous` that is no scan. */
const protectedPaths: Gate = {
  ...dangerous,
  run: async (input) => ({ summary: 'no path on the denylist', findings: protectedPathFindings(input) }),
};

/** The gates of a `feature`, less the scans that are SecOps's. */
export const QA_GATES: Step[] = TASK_TYPES.feature
  .filter(({ gate }) => gate.name !== 'secrets')
  .map((step) => (step.gate === dangerous ? { ...step, gate: protectedPaths } : step));

export const TESTS_ALONE: Step[] = QA_GATES.filter(({ gate }) => gate.name === 'unit_tests');

/** Throws where the gates could not judge. */
export async function judgeChange(steps: Step[], request: { base: Base; change: Change; progress: Progress }) {
  // The listed scanners are SecOps's too, so one that is broken shows there and nowhere else.
  const { config } = request.base;
  const base = { ...request.base, config: { ...config, secops: { ...config.secops, scanners: [] } } };
  const { report } = await runGates(steps, { ...request, base, taskType: 'feature' });
  if (report.verdict !== 'error') return report;
  throw new SluiceError(report.summary, { mend: report.error?.mend, origin: report.origin ?? 'infra' });
}

/** What rejects blocks; what flags is for the person. */
export function itemsOf(report: Report): Item[] {
  if (report.reject_code === 'no_change') return [{ message: report.summary, blocking: true }];
  const items = report.gates.flatMap(({ findings }) =>
    findings.flatMap(({ effect, message, mend, file, line, detail, fingerprint }): Item | [] => {
      if (effect !== 'reject' && effect !== 'flag') return [];
      const blocking = effect === 'reject';
      const place = { file, line: line || undefined };
      return {
        message: mend ? `${message} ${mend}` : message,
        ...place,
        detail: detail && tail(detail),
        fingerprint,
        blocking,
      };
    }),
  );
  return items.sort((a, b) => Number(b.blocking) - Number(a.blocking));
}

/** Each test's result with the change. It is asked only of a change that the gates have not rejected. */
export async function testsWith(base: Base, change: Change): Promise<TestCase[]> {
  const run = await (await base.suite()).run(withBaseSettings(change.files));
  if (run.status === 'finished' && !run.unread) return run.cases;
  throw new SluiceError(
    'The tests gave no results when they were run for the coverage matrix, though the gates had run them.',
  );
}

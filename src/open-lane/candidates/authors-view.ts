import type { GateResult, GateStatus, Report, ReportedFinding } from '../../engine/report.ts';

// The sandbox holds private files, and anything that a run produces could carry them out: its words, but also a count
// or a duration. So the view is built field by field, and a field that a report gains later stays out of it.

const FIXED_SUMMARIES: Record<GateStatus, string> = {
  passed: 'This gate passed.',
  failed: 'This gate failed. What the run printed is private to the repository.',
  inconclusive: "This gate could not decide, so the repository's owner will look.",
  error: 'This gate could not run. That is no fault of the candidate.',
};

const VERDICT_SUMMARIES: Record<Report['verdict'], string> = {
  passed: 'Every gate passed.',
  rejected: 'The candidate was rejected.',
  inconclusive: "No gate failed, but the repository's owner must look at something.",
  error: 'Sluice could not judge the candidate. That cost no quota, and it may be sent again as a new submission.',
};

function staticFinding({ rule, effect, message, mend, file, line, column, excerpt, fingerprint }: ReportedFinding) {
  return { rule, effect, message, mend, file, line, column, excerpt, fingerprint };
}

function gateView({ gate, status, runs_code, summary, file, findings }: GateResult) {
  if (!runs_code && status !== 'error') return { gate, status, summary, file, findings: findings.map(staticFinding) };

  // The engine sets `test` only to a name that the base has.
  const test = status === 'failed' ? findings.find((each) => each.effect === 'reject' && each.test)?.test : undefined;
  if (!test) return { gate, status, summary: FIXED_SUMMARIES[status], findings: [] };
  const message = `The test "${test}" did not pass.`;
  return { gate, status, summary: message, findings: [{ rule: 'failed_test', effect: 'reject', message, test }] };
}

/** What a candidate's author may see of its report. */
export function authorsView(report: Report, { isPublic }: { isPublic: boolean }) {
  // Why Sluice could not judge is about the host, which is private even where the repository is not.
  if (isPublic && report.verdict !== 'error') return report;

  const { verdict, reject_code, origin, task_type, base_commit, files, seed } = report;
  const gates = report.gates.map(gateView);
  const summary = gates.find(({ status }) => status === 'failed')?.summary ?? VERDICT_SUMMARIES[verdict];
  return { verdict, reject_code, origin, task_type, base_commit, files, seed, summary, gates };
}

import { keyOf } from '../support/digest.ts';
import type { Finding, GateOutcome } from './gates/gate.ts';
import type { Effect, GateName, GateResult, RejectCode, Report, ReportedFinding } from './report.ts';
import type { Step } from './task-types.ts';

export type Decided = Omit<GateResult, 'duration_ms'> & { rejectCode?: RejectCode };

const STRENGTH: ReportedFinding['effect'][] = ['reject', 'flag', 'list', 'waived'];
const STRONGEST_EFFECT = { fault: 'reject', doubt: 'flag', note: 'list' } as const;
const MAX_FINDINGS = 100;

export const fingerprintOf = (gate: GateName, { rule, file, identity, message }: Finding): string =>
  `${gate}:${keyOf(rule, file, identity ?? message).slice(0, 12)}`;

/** Turns a gate's findings into its result, under the task type's mode and the owner's waivers. */
export function decide({ gate, mode, except }: Step, outcome: GateOutcome, waived: readonly string[]): Decided {
  const judged = outcome.findings.map((finding) => {
    const { weight, identity: _, rejectCode = gate.rejectCode, ...observation } = finding;
    const fingerprint = fingerprintOf(gate.name, finding);
    const effect = waived.includes(fingerprint) ? 'waived' : effectOf(weight, except?.[finding.rule] ?? mode);
    return { rejectCode, finding: { ...observation, effect, fingerprint } satisfies ReportedFinding };
  });
  judged.sort((a, b) => STRENGTH.indexOf(a.finding.effect) - STRENGTH.indexOf(b.finding.effect));

  const findings = judged.map(({ finding }) => finding);
  const result = {
    runs_code: outcome.ranCode ?? gate.runsCode,
    findings: findings.slice(0, MAX_FINDINGS),
    evidence: { ...outcome.evidence, ...(findings.length > MAX_FINDINGS && { findings_in_all: findings.length }) },
  };
  const [first] = judged;
  if (first?.finding.effect !== 'reject' && first?.finding.effect !== 'flag') {
    return { gate: gate.name, status: 'passed', summary: outcome.summary, ...result };
  }
  const { effect, message, file } = first.finding;
  const deciding = findings.filter((finding) => finding.effect === effect);
  return {
    gate: gate.name,
    status: effect === 'reject' ? 'failed' : 'inconclusive',
    summary: deciding.length > 1 ? `${message.replace(/\.$/, '')} (and ${deciding.length - 1} more).` : message,
    ...(deciding.every((finding) => finding.file === file) && { file }),
    ...(effect === 'reject' && { rejectCode: first.rejectCode }),
    ...result,
  };
}

function effectOf(weight: Finding['weight'], mode: Effect): Effect {
  const cap = STRONGEST_EFFECT[weight];
  return STRENGTH.indexOf(cap) > STRENGTH.indexOf(mode) ? cap : mode;
}

export function verdictOf(gates: readonly Decided[]): Pick<Report, 'verdict' | 'reject_code' | 'origin' | 'summary'> {
  const failed = gates.find(({ status }) => status === 'failed');
  if (failed)
    return { verdict: 'rejected', reject_code: failed.rejectCode ?? null, origin: 'code', summary: failed.summary };
  const flagged = gates.find(({ status }) => status === 'inconclusive');
  if (flagged) return { verdict: 'inconclusive', reject_code: null, origin: null, summary: flagged.summary };
  return { verdict: 'passed', reject_code: null, origin: null, summary: 'Every gate passed.' };
}

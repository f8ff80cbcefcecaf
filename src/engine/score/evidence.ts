import { z } from 'zod';
import { plural } from '../../support/text.ts';
import type { GateResult, Report } from '../report.ts';
import type { Rating } from './part.ts';

type Gates = readonly Pick<GateResult, 'gate' | 'evidence'>[];

const count = z.number().nonnegative();
const testsEvidence = z.object({
  newly_killed: count.catch(0),
  survivors_before: count.catch(0),
  shows_fix: z.boolean().catch(false),
});
const findingsEvidence = z.object({ findings_before: count, findings_after: count });

const evidenceOf = (gates: Gates, name: GateResult['gate']) => gates.find(({ gate }) => gate === name)?.evidence;

/** The first kill alone lifts a change over the baseline, however many mutants survive. */
const FIRST_KILL = 0.2;

export function rateTests(gates: Gates): Rating {
  const { newly_killed, survivors_before, shows_fix } = testsEvidence.parse(evidenceOf(gates, 'candidate_tests') ?? {});
  if (shows_fix) return { value: 1, reason: 'a new test fails on the incumbent and passes now' };
  if (newly_killed === 0) return { value: 0, reason: 'no new test kills a mutant or shows a fix' };
  const survivors = Math.max(survivors_before, newly_killed);
  return {
    value: FIRST_KILL + ((1 - FIRST_KILL) * newly_killed) / survivors,
    reason: `the new tests kill ${newly_killed} of ${plural(survivors, 'surviving mutant')}`,
  };
}

export function rateSafety(gates: Gates, taskType: Report['task_type']): Rating {
  if (taskType === 'security' && testsEvidence.parse(evidenceOf(gates, 'candidate_tests') ?? {}).shows_fix) {
    return { value: 1, reason: 'a new test shows the security fix' };
  }
  const counts = gates.flatMap(({ evidence }) => findingsEvidence.safeParse(evidence).data ?? []);
  const before = counts.reduce((sum, { findings_before }) => sum + findings_before, 0);
  const removed = before - counts.reduce((sum, { findings_after }) => sum + findings_after, 0);
  if (removed <= 0) return { value: 0.5, reason: 'no finding is removed' };
  return { value: 0.5 + removed / before / 2, reason: `${removed} of ${plural(before, 'finding')} removed` };
}

export function ratePerformance(gates: Gates): Rating {
  switch (evidenceOf(gates, 'benchmark')?.speed) {
    case 'faster':
      return { value: 1, reason: 'over 10% faster' };
    case 'same':
      return { value: 0.6, reason: 'not shown to be over 10% faster' };
    case 'slightly_slower':
      return { value: 0.2, reason: 'up to 10% slower' };
    case 'slower':
      return { value: 0, reason: 'over 10% slower' };
    default:
      return { value: 0.6, reason: 'not measured' };
  }
}

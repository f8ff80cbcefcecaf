import { z } from 'zod';
import { plural } from '../../support/text.ts';
import type { GateResult, Report, Score, ScorePartName } from '../report.ts';
import { rateDiff } from './edits.ts';
import { type Explanation, isExplained, rateExplanation } from './explanation.ts';
import { rateReadability } from './readability.ts';
import type { Rating, Revision } from './revisions.ts';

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

function rateTests(gates: Gates): Rating {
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

const SPEEDS: Record<string, Rating> = {
  faster: { value: 1, reason: 'over 10% faster' },
  same: { value: 0.6, reason: 'not shown to be over 10% faster' },
  slightly_slower: { value: 0.2, reason: 'up to 10% slower' },
  slower: { value: 0, reason: 'over 10% slower' },
};

const ratePerformance = (gates: Gates): Rating =>
  SPEEDS[String(evidenceOf(gates, 'benchmark')?.speed)] ?? { value: 0.6, reason: 'not measured' };

function rateSize(revisions: readonly Revision[], isExplained: boolean): Rating {
  const bytes = (side: keyof Revision) => revisions.reduce((sum, each) => sum + Buffer.byteLength(each[side].text), 0);
  if (bytes('before') === 0) return { value: 1, reason: 'no incumbent grows' };
  const ratio = bytes('after') / bytes('before');
  const reason = `${ratio.toFixed(2)} times the incumbent's size`;
  if (ratio <= 2) return { value: ratio <= 1.2 ? 1 : 0.6, reason };
  return isExplained ? { value: 0.4, reason } : { value: 0, reason: `${reason}, unexplained` };
}

/** Raise it with any change that gives the same facts another score. */
const ENGINE_VERSION = 1;

interface Facts extends Pick<Report, 'verdict' | 'task_type'> {
  gates: readonly Pick<GateResult, 'gate' | 'evidence'>[];
  revisions: readonly Revision[];
  /** Absent in `check`, which asks for none. */
  explanation?: Explanation;
}

interface Part {
  weight: number;
  /** Whether it rests on what a run of the change produced. */
  runsCode: boolean;
  rate(facts: Facts): Rating;
}

const PARTS: Record<ScorePartName, Part> = {
  tests: { weight: 20, runsCode: true, rate: ({ gates }) => rateTests(gates) },
  safety: { weight: 20, runsCode: true, rate: ({ gates, task_type }) => rateSafety(gates, task_type) },
  readability: { weight: 15, runsCode: false, rate: ({ revisions }) => rateReadability(revisions) },
  performance: { weight: 10, runsCode: true, rate: ({ gates }) => ratePerformance(gates) },
  diff_quality: { weight: 10, runsCode: false, rate: ({ revisions }) => rateDiff(revisions) },
  explanation: { weight: 10, runsCode: false, rate: ({ explanation }) => rateExplanation(explanation) },
  size: { weight: 5, runsCode: false, rate: (facts) => rateSize(facts.revisions, isExplained(facts.explanation)) },
};

function rateAll(facts: Facts): Pick<Score, 'total' | 'parts'> {
  const parts = Object.entries(PARTS).map(([name, { weight, rate }]) => {
    const { value, reason } = rate(facts);
    // Rounded first, so that the total can be worked out again from the report.
    return [name, { weight, value: Math.round(Math.min(1, Math.max(0, value)) * 100) / 100, reason }] as const;
  });
  const earned = parts.reduce((sum, [, { weight, value }]) => sum + weight * value, 0);
  const possible = parts.reduce((sum, [, { weight }]) => sum + weight, 0);
  return { total: Math.round((100 * earned) / possible), parts: Object.fromEntries(parts) };
}

const UNCHANGED = rateAll({ verdict: 'passed', task_type: 'refactor', gates: [], revisions: [] });

/** For a change that was rejected, or could not be judged. */
export const NO_SCORE: Score = { total: 0, baseline: UNCHANGED.total, engine_version: ENGINE_VERSION, parts: {} };

export const isScored = (verdict: Report['verdict']): boolean => verdict === 'passed' || verdict === 'inconclusive';

export function scoreOf(facts: Facts): Score {
  return isScored(facts.verdict) ? { ...NO_SCORE, ...rateAll(facts) } : NO_SCORE;
}

/** The parts that come from reading the change alone. The total would give the others away. */
export function staticScore({ baseline, engine_version, parts }: Score): Omit<Score, 'total'> {
  const read = Object.entries(parts).filter(([name]) => PARTS[name as ScorePartName]?.runsCode === false);
  return { baseline, engine_version, parts: Object.fromEntries(read) };
}

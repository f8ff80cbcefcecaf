import type { GateResult, Report, Score, ScorePartName } from '../report.ts';
import { rateDiff } from './diff-quality.ts';
import { ratePerformance, rateSafety, rateTests } from './evidence.ts';
import { type Explanation, isExplained, rateExplanation } from './explanation.ts';
import type { Rating } from './part.ts';
import { rateReadability } from './readability.ts';
import type { Revision } from './revisions.ts';
import { rateSize } from './size.ts';

/** Raise it with any change that gives the same facts another score. */
const ENGINE_VERSION = 1;

export interface Facts extends Pick<Report, 'verdict' | 'task_type'> {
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

const INCUMBENT = rateAll({ verdict: 'passed', task_type: 'refactor', gates: [], revisions: [] });

/** For a change that was rejected, or could not be judged. */
export const NO_SCORE: Score = { total: 0, baseline: INCUMBENT.total, engine_version: ENGINE_VERSION, parts: {} };

export const isScored = (verdict: Report['verdict']): boolean => verdict === 'passed' || verdict === 'inconclusive';

export function scoreOf(facts: Facts): Score {
  return isScored(facts.verdict) ? { ...NO_SCORE, ...rateAll(facts) } : NO_SCORE;
}

/** The parts that come from reading the change alone. The total would give the others away. */
export function staticScore({ baseline, engine_version, parts }: Score): Omit<Score, 'total'> {
  const read = Object.entries(parts).filter(([name]) => PARTS[name as ScorePartName]?.runsCode === false);
  return { baseline, engine_version, parts: Object.fromEntries(read) };
}

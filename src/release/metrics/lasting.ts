import type { Metric, Thresholds } from '../../config/release-config.ts';
import { type Comparison, compare } from './compare.ts';
import type { Figures, Reading } from './figures.ts';

/** A rate must be over its threshold in all but one of this many stretches. */
const STRETCHES = 10;
/** No shorter trouble is told from a burst. */
const LEAST_SPAN_MS = 30 * 60_000;
/** Failures beyond this many times what the threshold allows for a whole window are a breach, burst or not. */
const BUDGETS = 10;
/** A slowdown that has fallen under this share of its peak is a burst, which later requests dilute. */
const HELD_SHARE = 0.8;

export interface History {
  /** Oldest first. */
  readings: Reading[];
  thresholds: Thresholds;
  /** In milliseconds: the time since the warm-up ended, and the lengths of the warm-up and the window. */
  elapsed: number;
  warmUp: number;
  length: number;
}

/** Whether a significant difference is more than a burst. */
export function isLasting(metric: Metric, now: Comparison, history: History): boolean {
  const { readings, thresholds, elapsed, warmUp, length } = history;
  const cutOff = new Date(Date.parse(readings.at(-1)?.at ?? '') - warmUp).toISOString();
  const recentFrom = readings.findLastIndex(({ at }) => at <= cutOff);
  if (metric === 'p95_ms') {
    // A percentile cannot be split by time, so only its course tells.
    const recent = readings.slice(Math.max(0, recentFrom)).flatMap((each) => compare(metric, each, thresholds) ?? []);
    const slowdown = ({ excess, production }: Comparison) => excess / (production || 1);
    const hasHeld = recent.every((each) => each.isSignificant && slowdown(now) >= HELD_SHARE * slowdown(each));
    return elapsed >= warmUp && hasHeld;
  }
  if (metric === 'error_rate' && now.excess * Math.min(1, elapsed / length) > BUDGETS * now.allowed) return true;
  if (elapsed < Math.min(warmUp, LEAST_SPAN_MS)) return false;
  const whole = cumulativeRun(metric, readings);
  const recent = whole.filter(({ at }) => at >= (readings[recentFrom]?.at ?? ''));
  return (
    isOverThroughout(metric, [{ beta: NOTHING, production: NOTHING }, ...whole], thresholds) ||
    (recent.length > STRETCHES && isOverThroughout(metric, recent, thresholds))
  );
}

const NOTHING: Figures = { requests: 0 };

const eventsIn = (figures: Figures, metric: Metric) => figures.requests * (figures[metric] ?? 0);

/** The readings since the figures last started afresh, as they do when a counter is reset. */
function cumulativeRun(metric: Metric, all: Reading[]): Reading[] {
  const readings = all.filter(
    ({ beta, production }) => typeof beta[metric] === 'number' && typeof production[metric] === 'number',
  );
  const start = readings.findLastIndex(
    ({ beta }, index) => beta.requests < (readings[index - 1]?.beta.requests ?? 0) / 2,
  );
  return readings.slice(Math.max(0, start));
}

function isOverThroughout(metric: Metric, readings: Omit<Reading, 'at'>[], thresholds: Thresholds): boolean {
  const between = (from: Figures, to: Figures): Figures => {
    const requests = to.requests - from.requests;
    return { requests, [metric]: requests > 0 ? (eventsIn(to, metric) - eventsIn(from, metric)) / requests : null };
  };
  // Of readings between which beta had no request, the last stands for all.
  const steps = readings.filter(({ beta }, index) => beta.requests !== readings[index + 1]?.beta.requests);
  const count = Math.min(STRETCHES, steps.length - 1);
  const edge = (index: number) => steps[Math.round((index * (steps.length - 1)) / count)];
  const over = Array.from({ length: count }, (_, index) => {
    const [from, to] = [edge(index), edge(index + 1)];
    if (!from || !to) return false;
    const production = between(from.production, to.production);
    const stretch = {
      beta: between(from.beta, to.beta),
      production: production.requests > 0 ? production : to.production,
    };
    const comparison = compare(metric, stretch, thresholds);
    return comparison !== undefined && comparison.excess > comparison.allowed;
  });
  return count > 0 && over.filter(Boolean).length >= Math.min(count, STRETCHES - 1);
}

import type { Metric, Thresholds } from '../../config/release-config.ts';
import { type Comparison, compare } from './compare.ts';
import { type Figures, isReading, type Reading, type Sample } from './figures.ts';

/** A rate must be over its threshold in all but one of this many stretches, and significantly so without the worst. */
const STRETCHES = 10;
const WORST_SHARE = 0.5;
/** No burst is excused that has this many times the errors that the threshold allows for a whole window. */
const BUDGETS = 10;
/** A slowdown that falls under this share of what it was is a burst, which later requests dilute. */
const HELD_SHARE = 0.85;
/** No burst takes the percentile of half a window to this many times its threshold. */
const GROSS = 2;

export interface History {
  /** Oldest first. */
  samples: Sample[];
  thresholds: Thresholds;
  /** In milliseconds: the time since the warm-up ended, and the lengths of the warm-up and the window. */
  elapsed: number;
  warmUp: number;
  length: number;
}

type Pair = Omit<Reading, 'at'>;

/** Whether a significant difference is more than a burst. */
export function isLasting(metric: Metric, now: Comparison, history: History): boolean {
  const { samples, thresholds, elapsed, warmUp, length } = history;
  const run = cumulativeRun(metric, samples);
  if (metric === 'error_rate' && isOutage(run, now, history)) return true;
  // Nothing shorter than the warm-up is told from a burst.
  if (elapsed < warmUp) return false;
  if (metric === 'p95_ms') {
    const isGross = elapsed > length / 2 && now.beta > GROSS * (now.production + now.allowed);
    return hasStayedSlow(lastOf(run, isGross ? warmUp : Math.max(warmUp, elapsed / 2)), now, thresholds);
  }
  const recent = lastOf(run, warmUp);
  return (
    isOverThroughout(metric, [{ beta: NOTHING, production: NOTHING }, ...run], thresholds) ||
    (recent.length > STRETCHES && isOverThroughout(metric, recent, thresholds))
  );
}

const NOTHING: Figures = { requests: 0 };

/** The readings since the figures last started afresh, as they do when a counter is reset. */
function cumulativeRun(metric: Metric, samples: Sample[]): Reading[] {
  let run: Reading[] = [];
  let requests = 0;
  for (const sample of samples) {
    if (!isReading(sample)) continue;
    const { beta, production } = sample;
    if (typeof beta[metric] !== 'number' || typeof production[metric] !== 'number') continue;
    if (beta.requests < requests / 2) run = [];
    requests = beta.requests;
    run.push(sample);
  }
  return run;
}

function lastOf(readings: Reading[], milliseconds: number): Reading[] {
  const cutOff = new Date(Date.parse(readings.at(-1)?.at ?? '') - milliseconds).toISOString();
  const start = readings.findLastIndex(({ at }) => at <= cutOff);
  return readings.slice(Math.max(0, start));
}

function isOutage(run: Reading[], { allowed }: Comparison, { elapsed, warmUp, length }: History): boolean {
  const excessErrors = (reading?: Reading) =>
    reading ? reading.beta.requests * ((reading.beta.error_rate ?? 0) - (reading.production.error_rate ?? 0)) : 0;
  const before = run[run.length - lastOf(run, warmUp).length - 1];
  const requestsInWindow = (run.at(-1)?.beta.requests ?? 0) * Math.max(1, length / elapsed);
  return excessErrors(run.at(-1)) - excessErrors(before) > BUDGETS * allowed * requestsInWindow;
}

/** A percentile cannot be split by time, so only its course tells. Production's own bursts must not bend that course. */
function hasStayedSlow(recent: Reading[], { production }: Comparison, thresholds: Thresholds): boolean {
  let peak = 0;
  return recent.every((reading) => {
    const comparison = compare('p95_ms', reading, thresholds);
    if (!comparison?.isSignificant) return false;
    peak = Math.max(peak, comparison.beta - production);
    return comparison.beta - production > HELD_SHARE * peak;
  });
}

/** The figures of several spans together. One with the weight -1 is taken away. */
function pooled(metric: Metric, parts: Figures[], weights: number[] = []): Figures {
  const sum = (term: (part: Figures) => number) =>
    parts.reduce((total, part, index) => total + (weights[index] ?? 1) * term(part), 0);
  const requests = sum((part) => part.requests);
  const events = Math.max(
    0,
    sum((part) => part.requests * (part[metric] ?? 0)),
  );
  return { requests, [metric]: requests > 0 ? events / requests : null };
}

function stretchesOf(metric: Metric, readings: Pair[]): Pair[] {
  // Of readings between which beta had no request, the last stands for all.
  const steps = readings.filter(({ beta }, index) => beta.requests !== readings[index + 1]?.beta.requests);
  const count = Math.min(STRETCHES, steps.length - 1);
  const edges = Array.from(
    { length: count + 1 },
    (_, index) => steps[Math.round((index * (steps.length - 1)) / count)],
  );
  return edges.flatMap((to, index) => {
    const from = edges[index - 1];
    if (!from || !to) return [];
    const production = pooled(metric, [to.production, from.production], [1, -1]);
    return {
      beta: pooled(metric, [to.beta, from.beta], [1, -1]),
      production: production.requests > 0 ? production : to.production,
    };
  });
}

function isOverThroughout(metric: Metric, readings: Pair[], thresholds: Thresholds): boolean {
  const stretches = stretchesOf(metric, readings).map((stretch) => {
    const { excess = 0, allowed = 0 } = compare(metric, stretch, thresholds) ?? {};
    return { ...stretch, overBy: excess - allowed };
  });
  const over = stretches.filter(({ overBy }) => overBy > 0).sort((a, b) => b.overBy - a.overBy);
  if (over.length < Math.min(stretches.length, STRETCHES - 1)) return false;
  const rest = over.slice(Math.floor(stretches.length * WORST_SHARE));
  const total = (channel: keyof Pair) =>
    pooled(
      metric,
      rest.map((stretch) => stretch[channel]),
    );
  return compare(metric, { beta: total('beta'), production: total('production') }, thresholds)?.isSignificant === true;
}

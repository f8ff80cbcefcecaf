import type { Metric, Thresholds } from '../../config/release-config.ts';
import type { Reading } from './figures.ts';

const STANDARD_ERRORS = 3;

/** One metric of one reading, against its threshold. */
export interface Comparison {
  beta: number;
  production: number;
  /** How far beta is on the wrong side of production, and how far it may be. */
  excess: number;
  allowed: number;
  /** Further over the threshold than chance explains, if requests fail independently. */
  isSignificant: boolean;
}

const variance = (rate: number, requests: number) => (rate <= 1 ? rate * (1 - rate) : rate) / requests;

/** Undefined where a channel has no number for it. */
export function compare(metric: Metric, reading: Omit<Reading, 'at'>, thresholds: Thresholds): Comparison | undefined {
  const [beta, production] = [reading.beta[metric], reading.production[metric]];
  if (typeof beta !== 'number' || typeof production !== 'number') return undefined;
  const threshold = thresholds[metric];
  const sign = metric === 'conversion' ? -1 : 1;
  const excess = sign * (beta - production);
  const allowed = metric === 'error_rate' ? threshold : threshold * production;
  if (metric === 'p95_ms') {
    const margin = 1 + 10 / Math.sqrt(Math.min(reading.beta.requests, reading.production.requests));
    return { beta, production, excess, allowed, isSignificant: beta > (production + allowed) * margin };
  }
  // A rate of 0 or 1 has no variance of its own, so beta's is at least that of a rate at the threshold.
  const ofBeta = Math.max(...[beta, production + sign * allowed].map((rate) => variance(rate, reading.beta.requests)));
  const slope = metric === 'error_rate' ? 1 : 1 + sign * threshold;
  const error = Math.sqrt(ofBeta + slope ** 2 * variance(production, reading.production.requests));
  return { beta, production, excess, allowed, isSignificant: excess - allowed > STANDARD_ERRORS * error };
}

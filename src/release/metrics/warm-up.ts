import { METRICS } from '../../config/release-config.ts';
import { type Figures, isReading, type Reading, type Sample } from './figures.ts';

/** A first count that is this many times what the later traffic explains began before the warm-up's end. */
const SURPLUS = 3;
/** Slow requests are taken to thin out with this power of their duration. */
const TAIL = 4;

/** For each channel whose totals began before the warm-up's end: what they held at the first look. */
export type HeadStart = Partial<Record<'beta' | 'production', Figures>>;

interface Span {
  /** In milliseconds: the warm-up's end, and the window's length. */
  since: number;
  length: number;
  minRequests: number;
}

/** A command need not heed SINCE. Only a count that never falls, and has grown enough for a verdict, is a total. */
export function headStartOf(samples: Sample[], { since, length, minRequests }: Span): HeadStart {
  const [first, last] = [samples.find(isReading), samples.findLast(isReading)];
  if (!first || !last) return {};
  const [before, after] = [Date.parse(first.at) - since, Date.parse(last.at) - Date.parse(first.at)];
  if (before > length / 4) return {};
  const of = (channel: keyof HeadStart) => {
    const grown = last[channel].requests - first[channel].requests;
    if (grown < minRequests || first[channel].requests * after <= SURPLUS * grown * before) return undefined;
    let count = 0;
    for (const sample of samples) {
      const next = sample[channel]?.requests ?? count;
      if (next < count) return undefined;
      count = next;
    }
    return first[channel];
  };
  return { beta: of('beta'), production: of('production') };
}

function less(total: Figures, start?: Figures): Figures {
  if (!start) return total;
  const rest: Figures = { ...total, requests: total.requests - start.requests };
  for (const metric of METRICS) {
    const [now, then] = [total[metric], start[metric]];
    if (metric === 'p95_ms' || typeof now !== 'number' || typeof then !== 'number' || now === then) continue;
    rest[metric] = rest.requests > 0 ? Math.max(0, now * total.requests - then * start.requests) / rest.requests : null;
  }
  return rest;
}

/** Counts and rates are exact. A percentile cannot be split, and stays as it is. */
export function withoutHeadStart(reading: Reading, { beta, production }: HeadStart): Reading {
  if (!beta && !production) return reading;
  return { at: reading.at, beta: less(reading.beta, beta), production: less(reading.production, production) };
}

/** Beta's percentile if its head start had not been slow. An estimate, so it may only hold a rollback back. */
export function withoutSlowStart(reading: Reading, { beta: start }: HeadStart): Reading {
  const { requests, p95_ms } = reading.beta;
  if (!start?.p95_ms || !p95_ms || start.p95_ms <= p95_ms) return reading;
  const slow = (requests + start.requests) * p95_ms ** TAIL - start.requests * start.p95_ms ** TAIL;
  return { ...reading, beta: { ...reading.beta, p95_ms: (Math.max(0, slow) / requests) ** (1 / TAIL) } };
}

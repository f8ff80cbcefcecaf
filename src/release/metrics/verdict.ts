import { METRICS, type Metric, type MetricsConfig } from '../../config/release-config.ts';
import { plural } from '../../support/text.ts';
import { type Comparison, compare } from './compare.ts';
import { type Health, isReading, type Reading, type Sample } from './figures.ts';
import { isLasting } from './lasting.ts';
import { headStartOf, withoutHeadStart, withoutSlowStart } from './warm-up.ts';

export interface Window {
  start: string;
  end: string;
}

type Rules = Pick<MetricsConfig, 'thresholds' | 'min_requests'>;

const lengthOf = ({ start, end }: Window) => Date.parse(end) - Date.parse(start);

/** Figures count from here, so that a slow start is left out. */
export const warmUpEnd = (window: Window) => new Date(Date.parse(window.start) + lengthOf(window) / 20).toISOString();

function inWords(metric: Metric, { beta, production }: Comparison): string {
  const shown = (value: number) =>
    metric === 'p95_ms' ? `${Math.round(value)} ms` : `${+(value * 100).toPrecision(3)}%`;
  return `${metric} is ${shown(beta)} in beta and ${shown(production)} in production`;
}

/** What the samples say, as of the last. Only a full set of numbers within their thresholds is `healthy`. */
export function judgeBeta(samples: Sample[], window: Window, { thresholds, min_requests }: Rules): Health {
  const latest = samples.at(-1);
  const hasEnded = latest !== undefined && latest.at >= window.end;
  const unsure = (summary: string): Health => ({ status: hasEnded ? 'undecided' : 'pending', summary });
  if (!latest || !isReading(latest)) return unsure(latest?.problem ?? 'There is no sample yet.');
  const since = Date.parse(warmUpEnd(window));
  const headStart = headStartOf(samples, { since, length: lengthOf(window), minRequests: min_requests });
  const last = withoutHeadStart(latest, headStart);
  const quieter = last.beta.requests <= last.production.requests ? 'beta' : 'production';
  if (last[quieter].requests < min_requests) {
    return unsure(
      `There were ${plural(Math.floor(last[quieter].requests), 'request')} to ${quieter}, and a verdict needs ${min_requests.toLocaleString('en')}.`,
    );
  }

  const requests = plural(Math.round(last.beta.requests), 'request');
  const over = METRICS.flatMap((metric) => {
    const comparison = compare(metric, last, thresholds);
    return comparison && comparison.excess > comparison.allowed * (1 + 1e-9) ? [{ metric, ...comparison }] : [];
  });
  const times = {
    elapsed: Date.parse(last.at) - since,
    warmUp: since - Date.parse(window.start),
    length: lengthOf(window),
  };
  const breach = over.find(
    (each) =>
      compare(each.metric, withoutSlowStart(last, headStart), thresholds)?.isSignificant &&
      isLasting(each.metric, each, { samples, thresholds, ...times }),
  );
  if (breach) return { status: 'breach', summary: `${inWords(breach.metric, breach)}, after ${requests}.` };
  if (over[0])
    return unsure(`${inWords(over[0].metric, over[0])}: over the threshold, but chance or a burst could explain it.`);

  // Earlier samples are searched only at the end, which keeps each look before it cheap.
  const seen = hasEnded ? samples.filter(isReading).map((reading) => withoutHeadStart(reading, headStart)) : [last];
  const expected = METRICS.filter((metric) =>
    seen.some(({ beta, production }) => metric in beta || metric in production),
  );
  const missing = expected.find((metric) => !compare(metric, last, thresholds));
  if (missing) return unsure(`There is no number for ${missing}.`);
  if (expected.length === 0) return unsure(`The figures hold none of ${METRICS.join(', ')}.`);
  const silence = silentSince(seen, last, times.length);
  if (silence) return unsure(`Beta has counted no request since ${silence}.`);
  return { status: hasEnded ? 'healthy' : 'pending', summary: `Within the thresholds, after ${requests}.` };
}

/** Cumulative figures stay healthy when beta or its counter dies, so a count that has stopped growing proves nothing. */
function silentSince(readings: Reading[], last: Reading, length: number): string | undefined {
  // Prometheus extrapolates, so a count that stands still wavers a little.
  const stalled = readings.findLastIndex(({ beta }) => beta.requests < last.beta.requests * 0.995) + 1;
  const from = readings[stalled];
  if (!from) return undefined;
  const quiet = Date.parse(last.at) - Date.parse(from.at);
  const productionWentOn = last.production.requests > from.production.requests * 1.1;
  const wasGrowing = new Set(readings.slice(0, stalled).map(({ beta }) => beta.requests)).size >= 3;
  return (productionWentOn && quiet > length / 10) || (wasGrowing && quiet > length / 3) ? from.at : undefined;
}

import { releaseSchema } from '../../src/config/release-config.ts';
import { compare } from '../../src/release/metrics/compare.ts';
import { judgeBeta } from '../../src/release/metrics/verdict.ts';
import { seededRandom } from '../../src/support/random.ts';

const RULES = releaseSchema.parse({ beta: { metrics: { command: 'simulated' } } }).beta.metrics;
const MINUTES = 48 * 60;
const WARM_UP = MINUTES / 20;
const TIMES = Array.from({ length: MINUTES + 1 }, (_, minute) => new Date(minute * 60_000).toISOString());
const WINDOW = { start: TIMES[0], end: TIMES[MINUTES] };

/** Each channel has its own: so many a day, of up to so many minutes, with up to this share of errors and this slowness. */
const BURSTS = { daily: 6, minutes: 10, errors: 0.1, slowness: 3 };
const LONG_BURSTS = { daily: 2, minutes: 45, errors: 0.3, slowness: 3 };

/** `perMinute` is beta's mean traffic; production has nine times as much. */
export const SCENARIOS = [
  { name: 'healthy, 10 requests a minute', perMinute: 10 },
  { name: 'healthy, 200 a minute', perMinute: 200 },
  { name: 'healthy, bursts', perMinute: 50, bursts: BURSTS },
  { name: 'healthy, bursts and a slow start', perMinute: 50, bursts: BURSTS, slowStart: true },
  {
    name: 'the same, from a source that counts the warm-up',
    perMinute: 50,
    bursts: BURSTS,
    slowStart: true,
    countsWarmUp: true,
  },
  { name: 'healthy, long bursts and a slow start', perMinute: 50, bursts: LONG_BURSTS, slowStart: true },
  { name: 'errors 0.2% to 1%, 10 requests a minute', perMinute: 10, errors: 0.01, isBad: true },
  { name: 'errors 0.2% to 1%, 200 a minute', perMinute: 200, errors: 0.01, isBad: true },
  {
    name: 'errors 0.2% to 1%, bursts and a slow start',
    perMinute: 50,
    errors: 0.01,
    bursts: BURSTS,
    slowStart: true,
    isBad: true,
  },
  {
    name: 'errors 0.2% to 1%, long bursts',
    perMinute: 50,
    errors: 0.01,
    bursts: LONG_BURSTS,
    isBad: true,
    hasTarget: false,
  },
  { name: 'errors 0.2% to 1% from hour 24', perMinute: 50, errors: 0.01, from: 24 * 60, isBad: true, hasTarget: false },
  { name: '30% slower, bursts', perMinute: 50, slowness: 1.3, bursts: BURSTS, isBad: true, hasTarget: false },
  {
    name: 'errors 0.2% to 1%, bursts and a slow start, from a source that counts the warm-up',
    perMinute: 50,
    errors: 0.01,
    bursts: BURSTS,
    slowStart: true,
    countsWarmUp: true,
    isBad: true,
  },
  {
    name: '30% slower, the same',
    perMinute: 50,
    slowness: 1.3,
    bursts: BURSTS,
    slowStart: true,
    countsWarmUp: true,
    isBad: true,
    hasTarget: false,
  },
];

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random.fraction())) * Math.cos(2 * Math.PI * random.fraction());

function poisson(random, mean) {
  if (mean > 30) return Math.max(0, Math.round(mean + Math.sqrt(mean) * normal(random)));
  let count = 0;
  for (let product = random.fraction(); product > Math.exp(-mean); product *= random.fraction()) count++;
  return count;
}

// Times are log-logistic around 100 ms, counted in buckets that are 4% wide.
const BUCKETS = Array.from({ length: 60 }, (_, index) => 150 * 1.04 ** index);
const slowerThan = (ms, slowness) => 1 / (1 + (ms / (100 * slowness)) ** 3.5);

/** A channel, as a function from a minute to its cumulative figures. */
function channel(random, { perMinute, errors = 0.002, slowness = 1, from = 0, bursts, slowStart, countsWarmUp }) {
  const total = { requests: 0, errors: 0, slow: BUCKETS.map(() => 0) };
  const phase = random.fraction() * 2 * Math.PI;
  let burst = { until: 0 };
  let wander = 0;
  return (minute) => {
    if (bursts && minute >= burst.until && random.chance(bursts.daily / 1440)) {
      const size = random.fraction();
      burst = {
        until: minute + random.between(1, bursts.minutes),
        errors: size * bursts.errors,
        slowness: 1 + size * (bursts.slowness - 1),
      };
    }
    const cold = slowStart ? Math.exp(-minute / 30) : 0;
    const now = minute < burst.until ? burst : { errors: 0, slowness: 1 };
    const requests =
      minute > WARM_UP || countsWarmUp
        ? poisson(random, perMinute * (1 + 0.6 * Math.sin(phase + (minute * Math.PI) / 720)))
        : 0;
    const pace = (minute >= from ? slowness : 1) * now.slowness * (1 + 2 * cold);
    total.requests += requests;
    total.errors += Math.min(
      requests,
      poisson(random, requests * ((minute >= from ? errors : 0.002) + now.errors + 0.05 * cold)),
    );
    const shares = sharesAt(pace);
    for (let index = 0; index < BUCKETS.length; index++) total.slow[index] += requests * shares[index];
    // The sampling error in the number of requests that are slower than the true percentile.
    wander += Math.sqrt(requests * 0.05 * 0.95) * normal(random);
    const wanted = 0.05 * total.requests + wander;
    const above = Math.max(1, total.slow.findIndex((count) => count < wanted) >>> 0);
    const upper = Math.min(above, BUCKETS.length - 1);
    const within = Math.min(
      1,
      Math.max(0, (total.slow[upper - 1] - wanted) / (total.slow[upper - 1] - total.slow[upper])),
    );
    return {
      requests: total.requests,
      error_rate: total.errors / total.requests,
      p95_ms: BUCKETS[upper - 1] * 1.04 ** within,
    };
  };
}

const knownShares = new Map();

function sharesAt(slowness) {
  const rounded = Math.round(slowness * 100) / 100;
  if (!knownShares.has(rounded))
    knownShares.set(
      rounded,
      BUCKETS.map((ms) => slowerThan(ms, rounded)),
    );
  return knownShares.get(rounded);
}

/** Plain thresholds get the same warm-up and the same least number of requests. */
function breaksPlainly(sample) {
  if (sample.beta.requests < RULES.min_requests) return false;
  return ['error_rate', 'p95_ms'].some((metric) => {
    const { excess, allowed } = compare(metric, sample, RULES.thresholds);
    return excess > allowed;
  });
}

export function simulate(scenario, seed) {
  const random = seededRandom(seed * 7919 + 1);
  const { perMinute, bursts, countsWarmUp } = scenario;
  const [beta, production] = [
    channel(random, scenario),
    channel(random, { perMinute: 9 * perMinute, bursts, countsWarmUp }),
  ];
  const samples = [];
  const result = { plain: false };
  for (let minute = 1; minute <= MINUTES && !(result.plain && result.status === 'breach'); minute++) {
    const sample = { at: TIMES[minute], beta: beta(minute), production: production(minute), problem: null };
    if (minute <= WARM_UP) continue;
    samples.push(sample);
    result.plain ||= breaksPlainly(sample);
    if (result.status !== 'breach') Object.assign(result, judgeBeta(samples, WINDOW, RULES), { hours: minute / 60 });
  }
  return result;
}

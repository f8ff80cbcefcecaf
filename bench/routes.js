// ROUTES=text asks only the routes whose names hold it, and DATABASE=embedded or postgres only that database.
import { join } from 'node:path';
import { applyRetention } from '../src/admin/retention.ts';
import { tendChallenges } from '../src/open-lane/challenges/upkeep.ts';
import { oldestFinished } from '../src/open-lane/retention/finished.ts';
import { proposeWinners } from '../src/open-lane/tournament/winners.ts';
import { advanceByItself } from '../src/release/automation.ts';
import { watchBeta } from '../src/release/beta/watch.ts';
import { finishLine } from '../src/release/decisions/line.ts';
import { finishMoves } from '../src/release/turns.ts';
import { takeUnloggedEvents } from '../src/store/events.ts';
import { hasPostgres, startPostgres } from '../test/support/postgres-server.js';
import { recipesFor } from './routes/requests.js';
import { openSite } from './routes/site.js';
import { inScratch, median, timeOf } from './support/measure.js';

export const title = 'Every route with 100,000 stored candidates, against 10,000';

const SIZES = [10_000, 100_000];
const ROUNDS = { quick: 21, slow: 3 };
const MAX_RATIO = 2;
const SHOWN = 5;
/** A whole list must take longer as it grows, so its export is compared row for row. */
const WHOLE_LIST = /(?<!review-graph)\.csv/;

const TIMERS = {
  challenges: ({ lane }) => tendChallenges(lane, lane.catalogue.present),
  winners: ({ release }) => proposeWinners(release),
  beta: ({ release, lane }) => watchBeta(release, lane.stopping),
  moves: ({ release }) => finishMoves(release),
  decisions: ({ release }) => finishLine(release, 'ordinary'),
  automation: ({ release }) => advanceByItself(release, async () => undefined),
  events: ({ store }) => takeUnloggedEvents(store),
  retention: ({ app, lane }) => applyRetention(app, lane.stopping),
  'finding what to purge': ({ store }) => oldestFinished({ db: store.db, now: store.now() }),
};

async function ask(site, { url, ...options }) {
  const response = await site.send(url, options);
  if (response.status >= 400) throw new Error(`${url}: ${response.status} ${(await response.text()).slice(-600)}`);
  return response.text();
}

function trialsOf({ api }) {
  const routes = new Map(
    api.routes.filter(({ method }) => method !== 'ALL').map((each) => [each.method + each.path, each]),
  );
  const requests = [...routes.values()].flatMap(recipesFor).map(({ name, prepare }) => ({
    name: WHOLE_LIST.test(name) ? `${name}, for 1,000 rows` : name,
    async time(site) {
      const request = await prepare(site);
      const started = performance.now();
      const text = await ask(site, request);
      const ms = performance.now() - started;
      if (WHOLE_LIST.test(name)) return { ms: (1000 * ms) / text.split('\r\n').length, isSlow: true };
      // A form answers before a slow action has ended.
      if (request.isSlow) await finishLine(site.release, 'urgent').then(() => finishLine(site.release, 'ordinary'));
      return { ms, isSlow: request.isSlow };
    },
  }));
  const timers = Object.entries(TIMERS).map(([name, work]) => ({
    name: `timer: ${name}`,
    time: async (site) => ({ ms: await timeOf(() => work(site)) }),
  }));
  // Last, since they move the base.
  const movesBase = ({ name }) => Number(/^POST .*\/(approve|rollback|files|retire)$/.test(name));
  return [...timers, ...requests]
    .filter(({ name }) => name.match(process.env.ROUTES ?? ''))
    .sort((a, b) => movesBase(a) - movesBase(b));
}

/** The sites take turns, and the first round only warms up. */
async function compare(sites, { name, time }, patience = 1) {
  const times = sites.map(() => []);
  for (let round = 0, rounds = ROUNDS.quick * patience; round <= rounds; round++) {
    for (const index of round % 2 ? [0, 1] : [1, 0]) {
      const { ms, isSlow } = await time(sites[index]);
      if (isSlow) rounds = ROUNDS.slow * patience;
      if (round > 0) times[index].push(ms);
    }
  }
  const [small, large] = times.map(median);
  return { name, small, large, ratio: large / small };
}

async function measure(label, folder, urlOf) {
  const sites = [];
  try {
    for (const size of SIZES) sites.push(await openSite(join(folder, `${label}-${size}`), size, urlOf(size)));
    const results = [];
    for (const trial of trialsOf(sites[0])) {
      const first = await compare(sites, trial);
      // Among some two hundred short timings, noise alone takes a few past the target.
      results.push(first.ratio > MAX_RATIO ? await compare(sites, trial, 5) : first);
    }
    results.sort((a, b) => b.ratio - a.ratio);
    const missed = results.filter(({ ratio }) => ratio > MAX_RATIO).length;
    return [
      {
        measure: `${label}, requests and timers within ${MAX_RATIO}×`,
        value: `${results.length - missed} of ${results.length}`,
        target: 'all',
        holds: missed === 0,
      },
      ...results.slice(0, process.env.ROUTES ? undefined : missed + SHOWN).map(({ name, small, large, ratio }) => ({
        measure: `${label}, ${name}`,
        value: `${ratio.toFixed(2)}×, ${large.toFixed(1)} ms`,
        peer: `${small.toFixed(1)} ms with 10,000`,
      })),
    ];
  } finally {
    for (const site of sites) await site.close();
  }
}

async function onPostgres(folder) {
  if (!hasPostgres) return [{ measure: 'PostgreSQL', value: 'skipped, as its server is not installed' }];
  const server = await startPostgres();
  return measure('PostgreSQL', folder, (size) => server.createDatabase(`with_${size}`)).finally(server.remove);
}

export const run = () =>
  inScratch(async (folder) => [
    ...(process.env.DATABASE === 'postgres' ? [] : await measure('SQLite', folder, () => undefined)),
    ...(process.env.DATABASE === 'embedded' ? [] : await onPostgres(folder)),
  ]);

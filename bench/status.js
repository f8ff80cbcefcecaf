import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import autocannon from 'autocannon';
import { copySampleTo, sampleCandidates } from '../src/cli/demo/sample.ts';
import { onPostgres } from './support/databases.js';
import { inScratch, median } from './support/measure.js';
import { NO_LIMITS, readyAgent, SLUICE, withProcess, withServer } from './support/service.js';

export const title = 'Status requests, against a bare Hono route';

const ROUNDS = 3;
const AGENTS = 4;
const LOAD = { connections: 32, duration: 2 };
/** The limit on requests is counted as always, but is too high to refuse. */
const SETTINGS = { ...NO_LIMITS, RATE_LIMIT_GLOBAL: '100000000:60' };

async function rateOf(target) {
  const { requests, duration, non2xx, errors } = await autocannon({ ...LOAD, ...target });
  if (non2xx + errors > 0) throw new Error(`${non2xx + errors} requests to ${target.url} failed.`);
  return requests.total / duration;
}

const perSecond = (rate) => `${Math.round(rate).toLocaleString('en')} a second`;

/** Agents, each asking about a candidate of its own. */
async function askersAt(url, good) {
  const askers = [];
  for (let number = 0; number < AGENTS; number++) {
    const agent = await readyAgent(url, randomUUID().slice(0, 8), good);
    askers.push({ agent, receipt: await agent.submit() });
  }
  return askers;
}

const targetOf = (url, askers) => ({
  url,
  requests: askers.map(({ agent, receipt }) => ({ path: receipt.status_url, headers: agent.headers })),
});

const measure = (database, bareUrl, env) =>
  inScratch(async (folder) => {
    await copySampleTo(folder);
    return withServer(folder, { env: { ...SETTINGS, ...env } }, async ({ url, peakMb }) => {
      const [good] = await sampleCandidates();
      const judged = await askersAt(url, good);
      for (const { agent, receipt } of judged) await agent.verdictOf(receipt);
      execFileSync(process.execPath, [SLUICE, 'switch', 'runner', 'off'], {
        cwd: folder,
        env: { PATH: process.env.PATH, ...env },
      });
      const targets = [{ url: `${bareUrl}/status/1` }, targetOf(url, await askersAt(url, good)), targetOf(url, judged)];

      const rates = targets.map(() => []);
      for (let round = 0; round <= ROUNDS; round++) {
        for (const [index, target] of targets.entries()) rates[index].push(await rateOf(target));
      }
      // The first round warms up.
      const [bare, ...own] = rates.map((each) => median(each.slice(1)));
      return [
        ...['a candidate that waits', 'a verdict, with its report'].map((what, index) => ({
          measure: `${database}, ${what}`,
          value: `${(own[index] / bare).toFixed(2)}× (${perSecond(own[index])})`,
          peer: `bare Hono ${perSecond(bare)}`,
          // The target is for the default. PostgreSQL adds two round trips, and takes its share of the same cores.
          ...(!env && { target: '0.2×', holds: own[index] >= bare / 5 }),
        })),
        {
          measure: `${database}, peak memory`,
          value: `${Math.round(peakMb())} MB`,
          target: '300 MB',
          holds: peakMb() < 300,
        },
      ];
    });
  });

export const run = () =>
  withProcess([process.execPath, join(import.meta.dirname, 'support/bare-hono.js')], {}, async ({ url }) => [
    ...(await measure('embedded', url)),
    ...(await onPostgres((env) => measure('PostgreSQL', url, env))),
  ]);

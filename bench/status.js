import { join } from 'node:path';
import autocannon from 'autocannon';
import { copySampleTo, sampleCandidates } from '../src/cli/demo/sample.ts';
import { onPostgres } from './support/databases.js';
import { inScratch, median } from './support/measure.js';
import { readyAgent, withProcess, withServer } from './support/service.js';

export const title = 'Status requests for a judged candidate, against a bare Hono route';

const ROUNDS = 5;
const LOAD = { connections: 32, duration: 3 };
/** The limit is counted as always, but is too high to refuse. */
const SETTINGS = { RATE_LIMIT_GLOBAL: '100000000:60' };

async function rateOf(target) {
  const { requests, duration, non2xx, errors } = await autocannon({ ...LOAD, ...target });
  if (non2xx + errors > 0) throw new Error(`${non2xx + errors} requests to ${target.url} failed.`);
  return requests.total / duration;
}

const perSecond = (rate) => `${Math.round(rate).toLocaleString('en')} a second`;

const measure = (database, bareUrl, env) =>
  inScratch(async (folder) => {
    await copySampleTo(folder);
    return withServer(folder, { env: { ...SETTINGS, ...env } }, async ({ url, peakMb }) => {
      const [good] = await sampleCandidates();
      const agent = await readyAgent(url, 1, good);
      const receipt = await agent.submit();
      await agent.verdictOf(receipt);

      const targets = [{ url: url + receipt.status_url, headers: agent.headers }, { url: `${bareUrl}/status/1` }];
      const rates = [[], []];
      for (let round = 0; round <= ROUNDS; round++) {
        for (const [index, target] of targets.entries()) rates[index].push(await rateOf(target));
      }
      // The first round warms up.
      const [own, bare] = rates.map((each) => median(each.slice(1)));
      return [
        {
          measure: `rate, ${database}`,
          value: `${(own / bare).toFixed(2)}× (${perSecond(own)})`,
          peer: `bare Hono ${perSecond(bare)}`,
          target: '0.2×',
          holds: own >= bare / 5,
        },
        {
          measure: `peak memory, ${database}`,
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

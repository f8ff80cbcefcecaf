import { setTimeout as sleep } from 'node:timers/promises';
import autocannon from 'autocannon';
import { copySampleTo, sampleCandidates } from '../src/cli/demo/sample.ts';
import { inScratch, median, timeOf } from './support/measure.js';
import { passes, readyAgent, withServer } from './support/service.js';

export const title = "The owner's console, while an agent at the same address is refused with 429";

const TOKEN = 'the-owner-of-this-benchmark';
const ROUNDS = 5;
const PAGES = 100;
const CONNECTIONS = 16;
const MAX_RATIO = 1.5;

export const run = () =>
  inScratch(async (folder) => {
    await copySampleTo(folder);
    // The limit's window is longer than the benchmark, so the agent stays refused.
    return withServer(
      folder,
      { env: { CONTRIB_ADMIN_TOKEN: TOKEN, RATE_LIMIT_GLOBAL: '600:3600' } },
      async ({ url }) => {
        const agent = await readyAgent(
          url,
          1,
          (await sampleCandidates()).find(({ expect }) => expect === 'passed'),
        );
        await passes(agent);
        const form = { method: 'POST', body: new URLSearchParams({ token: TOKEN }), redirect: 'manual' };
        const [cookie] = (await fetch(`${url}/admin/contrib/sign-in`, form)).headers.get('set-cookie').split(';');
        const target = { url: `${url}/api/v1/contrib/ping`, headers: agent.headers, connections: CONNECTIONS };
        await autocannon({ ...target, amount: 600 });

        async function openQueue() {
          const answer = await fetch(`${url}/admin/contrib`, { headers: { cookie } });
          await answer.text();
          if (answer.status !== 200) throw new Error(`The console answered ${answer.status}.`);
        }
        const times = { idle: [], flooded: [] };
        const browse = async (into) => {
          for (let page = 0; page < PAGES; page++) into.push(await timeOf(openQueue));
        };
        await browse([]);
        let refused = 0;
        for (let round = 0; round < ROUNDS; round++) {
          await browse(times.idle);
          const flood = autocannon({ ...target, duration: 600, sampleInt: 100 });
          await sleep(200);
          await browse(times.flooded);
          flood.stop();
          const result = await flood;
          if (result['2xx'] > 0) throw new Error('The agent was not refused.');
          refused += result['4xx'];
        }
        const [idle, flooded] = [median(times.idle), median(times.flooded)];
        return [
          {
            measure: `the queue's page, beside ${CONNECTIONS} connections that ask without a pause`,
            value: `${(flooded / idle).toFixed(2)}× (${flooded.toFixed(1)} ms, ${refused} refusals)`,
            peer: `idle ${idle.toFixed(1)} ms`,
            target: `${MAX_RATIO}×`,
            holds: flooded <= MAX_RATIO * idle,
          },
        ];
      },
    );
  });

import { readFileSync } from 'node:fs';
import { copySampleTo, sampleCandidates } from '../src/cli/demo/sample.ts';
import { coresIn } from '../src/sandbox/bubblewrap/cores.ts';
import { onPostgres } from './support/databases.js';
import { inScratch, timeOf } from './support/measure.js';
import { NO_LIMITS, NO_TOURNAMENT, passes, readyAgent, SLUICE, withProcess, withServer } from './support/service.js';

export const title = 'Workers of one slot on PostgreSQL, each held to a core as if on a machine of its own';

const CANDIDATES = 24;
/** In this order, so that a drift in the machine's speed falls on both alike. */
const WORKERS_IN_ROUND = [1, 2, 2, 1];

// One slot spreads a candidate's runs over every core that it may use, so unheld workers would share one machine's work.
const withWorkers = ([core, ...others], cwd, env, work) =>
  core === undefined
    ? work()
    : withProcess(
        ['taskset', '--cpu-list', `${core}`, process.execPath, SLUICE, 'worker', '--json'],
        { cwd, env: { ...env, ...NO_TOURNAMENT, CONTRIB_RUN_BUDGET: '1' } },
        () => withWorkers(others, cwd, env, work),
      );

const measure = (cores, env) =>
  inScratch(async (folder) => {
    await copySampleTo(folder);
    const good = (await sampleCandidates()).filter(({ expect }) => expect === 'passed');
    return withServer(folder, { env: { ...NO_LIMITS, ...env }, args: ['--no-worker'] }, async ({ url }) => {
      const agents = [];
      while (agents.length < CANDIDATES)
        agents.push(await readyAgent(url, agents.length, good[agents.length % good.length]));

      const timeWith = (count) =>
        withWorkers(cores.slice(0, count), folder, env, async () => {
          await Promise.all(agents.slice(0, good.length).map(passes));
          return timeOf(() => Promise.all(agents.map(passes)));
        });
      const spent = [0, 0];
      for (const count of WORKERS_IN_ROUND) spent[count - 1] += await timeWith(count);
      const [one, two] = spent.map((ms) => (2 * CANDIDATES) / (ms / 60_000));
      return [
        {
          measure: 'good candidates judged by two',
          value: `${(two / one).toFixed(2)}× (${two.toFixed(1)} a minute)`,
          peer: `by one, ${one.toFixed(1)} a minute`,
          target: '1.7×',
          holds: two >= 1.7 * one,
        },
      ];
    });
  });

export function run() {
  const cores = coresIn(readFileSync('/proc/self/status', 'utf8'));
  if (cores.length < 2) return [{ measure: 'two workers', value: 'skipped, since there is one core' }];
  return onPostgres((env) => measure(cores, env));
}

import { execFile, execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { copySampleTo, sampleCandidates } from '../src/cli/demo/sample.ts';
import { inScratch, median, ms, takingTurns, timeOf } from './support/measure.js';
import { NO_LIMITS, passes, readyAgent, SLUICE, withServer } from './support/service.js';

export const title = 'A warm server on the sample, with every gate of `refactor`';

const CANDIDATES = { oneByOne: 16, atOnce: 24 };

/** The median of each gate that takes any time. Only the owner's view has these. */
function gateTimesOf(ids, cwd) {
  const show = (id) => execFileSync(process.execPath, [SLUICE, 'show', id, '--json'], { cwd });
  const gates = ids.flatMap((id) => JSON.parse(show(id)).report.gates);
  return [...new Set(gates.map(({ gate }) => gate))]
    .map((name) => [name, median(gates.filter(({ gate }) => gate === name).map(({ duration_ms }) => duration_ms))])
    .flatMap(([name, time]) => (time >= 10 ? `${name} ${ms(time)}` : []))
    .join(', ');
}

export const run = () =>
  inScratch(async (folder) => {
    await copySampleTo(folder);
    const good = (await sampleCandidates()).filter(({ expect }) => expect === 'passed');
    const bareTests = () => promisify(execFile)(process.execPath, ['--test'], { cwd: folder, env: {} });

    return withServer(folder, { env: NO_LIMITS }, async ({ url }) => {
      let count = 0;
      const ready = async (length) => {
        const agents = [];
        while (agents.length < length) agents.push(await readyAgent(url, ++count, good[count % good.length]));
        return agents;
      };
      for (const agent of await ready(good.length)) await passes(agent);

      const single = await ready(CANDIDATES.oneByOne);
      const ids = [];
      const submitOne = async (round) => ids.push(await passes(single[round]));
      const [latency, bare] = await takingTurns(single.length, [submitOne, bareTests]);
      const crowd = await ready(CANDIDATES.atOnce);
      const each = (await timeOf(() => Promise.all(crowd.map(passes)))) / crowd.length;
      const peer = `bare \`node --test\` ${ms(bare)}`;
      return [
        {
          measure: 'submission to verdict',
          value: `${(latency / bare).toFixed(1)}× (${ms(latency)})`,
          peer,
          target: '4×',
          holds: latency <= 4 * bare,
        },
        { measure: 'the wait for each gate', value: gateTimesOf(ids, folder) },
        {
          measure: `one candidate in ${crowd.length} sent at once, on ${availableParallelism()} cores`,
          value: `${(each / bare).toFixed(1)}× (${ms(each)}, ${Math.round(60_000 / each)} a minute)`,
          peer,
          target: '8×',
          holds: each <= 8 * bare,
        },
      ];
    });
  });

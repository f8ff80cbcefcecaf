import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { offeredFiles } from '../src/cli/demo/agent.ts';
import { copySampleTo, sampleCandidates } from '../src/cli/demo/sample.ts';
import { PACKAGE_ROOT } from '../src/support/package.ts';
import { inScratch, median, ms, takingTurns, timeOf } from './support/measure.js';

export const title = 'A warm server on the sample, with every gate of `refactor`';

const CANDIDATES = { oneByOne: 16, atOnce: 24 };
const NO_LIMITS = {
  RATE_LIMIT_CONTRIB_CHALLENGE: 'off',
  RATE_LIMIT_CONTRIB_SUBMIT: 'off',
  RATE_LIMIT_REGISTER: 'off',
  RATE_LIMIT_GLOBAL: 'off',
  CONTRIB_REVIEW_MIN: '100',
};

async function withServer(folder, work) {
  const args = [join(PACKAGE_ROOT, 'dist/sluice.js'), 'serve', '--port', '0', '--json'];
  const server = spawn(process.execPath, args, {
    cwd: folder,
    env: { PATH: process.env.PATH, ...NO_LIMITS },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const [line] = await once(server.stdout, 'data');
    return await work(JSON.parse(line).url);
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

/** Registers an agent and takes its challenge, and gives the function that submits and waits for the verdict. */
async function readyAgent(url, number, { file, source, explanation, risks }) {
  const headers = { 'content-type': 'application/json' };
  const call = async (path, body) => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: body && JSON.stringify(body),
    });
    const { data, error } = await response.json();
    if (!data) throw new Error(`${path}: ${error?.message}`);
    return data;
  };
  const agent_id = `bench-${number}`;
  headers.authorization = `Bearer ${(await call('/agents/register', { agent_id })).token}`;
  const [{ file_id }] = await offeredFiles(url, [file]);
  const { challenge_id } = await call(`/contrib/challenge/next?file_id=${file_id}&task_type=refactor`);
  const self_report = { changed_lines: 1, assumed_language_version: '20', external_dependencies: [] };
  // The comment keeps it from being a duplicate.
  const answer = {
    challenge_id,
    agent_id,
    status: 'completed',
    candidate: `${source}// ${number}\n`,
    explanation,
    risks,
    tests_added: [],
    self_report,
  };
  return async () => {
    const { candidate_id } = await call('/contrib/candidate', answer);
    let status = {};
    while (!status.verdict) status = await call(`/contrib/candidate/${candidate_id}/status?wait=60`);
    if (status.verdict !== 'passed') throw new Error(`A good candidate was ${status.verdict}: ${status.summary}`);
    return candidate_id;
  };
}

/** The median of each gate that takes any time. Only the owner's view has these. */
function gateTimesOf(ids, cwd) {
  const show = (id) =>
    execFileSync(process.execPath, [join(PACKAGE_ROOT, 'dist/sluice.js'), 'show', id, '--json'], { cwd });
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

    return withServer(folder, async (url) => {
      let count = 0;
      const ready = async (length) => {
        const agents = [];
        while (agents.length < length) agents.push(await readyAgent(url, ++count, good[count % good.length]));
        return agents;
      };
      for (const submit of await ready(good.length)) await submit();

      const single = await ready(CANDIDATES.oneByOne);
      const ids = [];
      const submitOne = async (round) => ids.push(await single[round]());
      const [latency, bare] = await takingTurns(single.length, [submitOne, bareTests]);
      const crowd = await ready(CANDIDATES.atOnce);
      const each = (await timeOf(() => Promise.all(crowd.map((submit) => submit())))) / crowd.length;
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

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { offeredFiles } from '../../src/cli/demo/agent.ts';
import { PACKAGE_ROOT } from '../../src/support/package.ts';

export const SLUICE = join(PACKAGE_ROOT, 'dist/sluice.js');

export const NO_LIMITS = {
  RATE_LIMIT_CONTRIB_CHALLENGE: 'off',
  RATE_LIMIT_CONTRIB_SUBMIT: 'off',
  RATE_LIMIT_REGISTER: 'off',
  RATE_LIMIT_GLOBAL: 'off',
};

/** Keeps a program running during `work`, which gets the JSON that it printed first and its peak memory. */
export async function withProcess([program, ...args], { cwd, env }, work) {
  const child = spawn(program, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(child, 'exit');
  const peakMb = () => readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/^VmHWM:\s*(\d+)/m)[1] / 1024;
  try {
    const [printed] = await Promise.race([once(child.stdout, 'data'), ended]);
    if (child.exitCode !== null) throw new Error(`${args.join(' ')} did not start.`);
    return await work({ ...JSON.parse(printed), peakMb });
  } finally {
    child.kill();
    await ended;
  }
}

/** So that every challenge stays open. */
export const NO_TOURNAMENT = { CONTRIB_REVIEW_MIN: '1000' };

export const withServer = (cwd, { env, args = [] }, work) =>
  withProcess(
    [process.execPath, SLUICE, 'serve', '--port', '0', '--json', ...args],
    { cwd, env: { ...NO_TOURNAMENT, ...env } },
    work,
  );

/** Registers an agent and takes the challenge that one of the sample's candidates answers. */
export async function readyAgent(url, number, { file, source, explanation, risks }, ownHeaders) {
  const headers = { 'content-type': 'application/json', ...ownHeaders };
  const call = async (path, body) => {
    const method = body ? 'POST' : 'GET';
    const response = await fetch(`${url}${path}`, { method, headers, body: body && JSON.stringify(body) });
    const { data, error } = await response.json();
    if (!data) throw Object.assign(new Error(`${path}: ${error?.message}`), { code: error?.code });
    return data;
  };
  const agent_id = `bench-${number}`;
  headers.authorization = `Bearer ${(await call('/api/v1/agents/register', { agent_id })).token}`;
  const { file_id } = await fileAt(url, file);
  const { challenge_id } = await call(`/api/v1/contrib/challenge/next?file_id=${file_id}&task_type=refactor`);
  const self_report = { changed_lines: 1, assumed_language_version: '20', external_dependencies: [] };
  const answer = { challenge_id, agent_id, status: 'completed', explanation, risks, tests_added: [], self_report };
  let sent = 0;
  return {
    headers,
    // The comment keeps it from being a duplicate.
    submit: () => call('/api/v1/contrib/candidate', { ...answer, candidate: `${source}// ${number}.${++sent}\n` }),
    async verdictOf({ status_url }) {
      let status = {};
      while (!status.verdict) status = await call(`${status_url}?wait=60`);
      return status;
    },
  };
}

const files = new Map();

function fileAt(url, path) {
  if (!files.has(url + path))
    files.set(
      url + path,
      offeredFiles(url, [path]).then(([file]) => file),
    );
  return files.get(url + path);
}

/** Submits a good candidate and waits until it has passed. */
export async function passes(agent) {
  const status = await agent.verdictOf(await agent.submit());
  if (status.verdict !== 'passed') throw new Error(`A good candidate was ${status.verdict}: ${status.summary}`);
  return status.candidate_id;
}

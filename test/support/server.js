import { request } from 'node:http';
import { onTestFinished } from 'vitest';
import { openApp } from '../../src/app/app.ts';
import { startServer } from '../../src/app/server.ts';
import { readSettings } from '../../src/config/settings.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { ageJobs, readyDatabaseOf } from './postgres.js';
import { makeRepo, warmRepo } from './repos.js';
import { TEXT_PROJECT } from './text-project.js';

export const CONTRIB = '/api/v1/contrib';
export const AGENTS = '/api/v1/agents';

export const NO_LIMITS = {
  RATE_LIMIT_CONTRIB_CHALLENGE: 'off',
  RATE_LIMIT_CONTRIB_SUBMIT: 'off',
  RATE_LIMIT_CONTRIB_REVIEW_NEXT: 'off',
  RATE_LIMIT_CONTRIB_REVIEW: 'off',
  RATE_LIMIT_BOARD_POST: 'off',
  RATE_LIMIT_BOARD_VOTE: 'off',
  RATE_LIMIT_REGISTER: 'off',
  RATE_LIMIT_GLOBAL: 'off',
};

export const ALLOWLIST = 'files:\n  - path: src/text.js\n';

export const servedRepo = (files = {}) => warmRepo({ ...TEXT_PROJECT, 'sluice.yaml': ALLOWLIST, ...files });

/** One request, with exactly the headers given. `json` is sent as JSON, `body` as it is, `chunks` with no length. */
export function call(url, path, { json, body, chunks, token, headers, method, signal } = {}) {
  const payload = json === undefined ? body : JSON.stringify(json);
  const sends = payload !== undefined || chunks !== undefined;
  const options = {
    method: method ?? (sends ? 'POST' : 'GET'),
    agent: false,
    signal,
    headers: {
      ...(sends && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  };
  return new Promise((resolve, reject) => {
    const outgoing = request(url + path, options, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const envelope = response.headers['content-type']?.includes('json') ? JSON.parse(text) : {};
      const { statusCode: status, headers } = response;
      resolve({ status, headers, text, ...envelope, outcome: `${status} ${envelope.error?.code ?? 'ok'}` });
    }).on('error', reject);
    for (const chunk of chunks ?? []) outgoing.write(chunk);
    outgoing.end(payload);
  });
}

/** An agent that has registered at `url`. Set its `url` to follow a server that has restarted. */
export async function registerAgent(url, id, fields) {
  const { data } = await call(url, `${AGENTS}/register`, { json: { agent_id: id, ...fields } });
  const agent = {
    ...data,
    url,
    call: (path, options) => call(agent.url, path, { token: data.token, ...options }),
    next: (query = '') => agent.call(`${CONTRIB}/challenge/next${query}`),
    answer: (challenge, candidate, extra) => ({
      challenge_id: challenge.challenge_id,
      agent_id: id,
      status: 'completed',
      candidate,
      explanation: 'Chains the replacements.',
      risks: [],
      tests_added: [],
      self_report: { changed_lines: 2, assumed_language_version: '20', external_dependencies: [] },
      ...extra,
    }),
    submit: (...answer) => agent.call(`${CONTRIB}/candidate`, { json: agent.answer(...answer) }),
    status: (receipt, wait = 0) => agent.call(`${receipt.data.status_url}?wait=${wait}`),
    verdict: async (...answer) => agent.status(await agent.submit(...answer), 60),
  };
  return agent;
}

/** A real server in this process, until the test ends. Limits are off unless `env` sets them. */
export async function serve({ folder = servedRepo(), env = {}, worker = true } = {}) {
  let skippedMs = 0;
  const app = await openApp({
    repo: await openRepository(folder),
    settings: readSettings({ ...NO_LIMITS, ...readyDatabaseOf(folder), ...env }),
    clock: () => new Date(Date.now() + skippedMs),
  });
  onTestFinished(() => app.close());
  const log = [];
  const logTo = { write: (line) => log.push(JSON.parse(line)) };
  const { url, stop } = await startServer(app, { port: 0, host: '127.0.0.1', worker, logTo });
  onTestFinished(stop);
  return {
    app,
    folder,
    url,
    log,
    stop,
    call: (path, options) => call(url, path, options),
    agent: (id = 'atlas', fields = {}) => registerAgent(url, id, fields),
    skipSeconds(seconds) {
      skippedMs += seconds * 1000;
      if (app.settings.DATABASE_URL) ageJobs(app.settings.DATABASE_URL, seconds);
    },
  };
}

/** A server with no file on offer and no worker, which starts quickly. */
export const serveNothing = (env) => serve({ env, worker: false, folder: makeRepo({ 'sluice.yaml': 'files: []\n' }) });

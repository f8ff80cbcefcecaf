import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sql } from 'kysely';
import { appointAgent } from '../../src/admin/agents.ts';
import { applyRetention } from '../../src/admin/retention.ts';
import { openApp } from '../../src/app/app.ts';
import { openLane } from '../../src/app/lane.ts';
import { createLog } from '../../src/app/log.ts';
import { releaseOf } from '../../src/app/promotions.ts';
import { readSettings, VARIABLES } from '../../src/config/settings.ts';
import { openBoard } from '../../src/open-lane/board/write.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { createApi } from '../../src/server/api/index.ts';
import { listen } from '../../src/server/listen.ts';
import { newId } from '../../src/store/ids.ts';
import { sha256 } from '../../src/support/digest.ts';
import { addHistory, BUSY_AGENT, FILE, reportOf, SOURCE } from './history.js';

export const OWNER = ['the', 'owner', 'of', 'this', 'bench'].join('-');

const FILES = {
  'package.json': '{ "type": "module" }\n',
  'sluice.yaml': `test: node --test\nfiles:\n  - path: ${FILE}\nmodels: { default: { provider: ollama, model: none } }\n`,
  'NOTES.md': '# Notes\n',
  [FILE]: SOURCE,
  'src/other.js': SOURCE,
  'test/text.test.js': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { double } from '../${FILE}';\ntest('doubles', () => assert.equal(double(2), 4));\n`,
};

/** Every limit is kept, and none is reached. */
const LIMITS = Object.keys(VARIABLES).flatMap((name) => (name.startsWith('RATE_LIMIT') ? [[name, '1000000:5']] : []));

function makeRepository(folder) {
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const git = (...args) => execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).trim();
  const steps = ['init -qb main', 'config user.name Owner', 'config user.email owner@example.test', 'add -A'];
  for (const step of [...steps, 'commit -qm Start']) git(...step.split(' '));
  return git;
}

/** A server without timers or a worker, in front of `count` candidates. */
export async function openSite(folder, count, databaseUrl) {
  const git = makeRepository(folder);
  const env = { CONTRIB_ADMIN_TOKEN: OWNER, CONTRIB_DISK_QUOTA_MB: '4096', DATABASE_URL: databaseUrl };
  const settings = readSettings({ ...Object.fromEntries(LIMITS), ...env });
  const app = await openApp({ repo: await openRepository(folder), settings });
  const { store } = app;
  await addHistory(store, count, git('rev-parse', 'HEAD'));
  const { lane, abort } = await openLane(app, { worker: false, tell() {} });
  await openBoard(store);
  await applyRetention(app, lane.stopping);
  // What PostgreSQL's autovacuum would have done over those days.
  if (databaseUrl) await sql`vacuum analyze`.execute(store.db);
  const release = releaseOf(app);
  const api = await createApi(lane, { host: '127.0.0.1', log: createLog(process.stderr), release });
  const http = await listen(api, { port: 0, host: '127.0.0.1' });
  const write = (change) => store.transaction(({ db, now }) => change(db, now));
  const insert = (table, row) => write((db) => db.insertInto(table).values(row).execute());

  function send(path, { method, token, json, body = json && JSON.stringify(json), type, headers } = {}) {
    return fetch(http.url + path, {
      method: method ?? (body ? 'POST' : 'GET'),
      headers: { authorization: `Bearer ${token}`, 'content-type': type ?? 'application/json', ...headers },
      body,
      redirect: 'manual',
    });
  }

  async function call(path, options) {
    const { ok, data, error } = await (await send(path, options)).json();
    if (!ok) throw new Error(`${path}: ${error.message}`);
    return data;
  }

  /** Gives one of the history's agents a token. */
  async function become(agent_id) {
    const token = newId('req');
    await write((db) =>
      db
        .updateTable('agents')
        .set({ token_hash: sha256(token) })
        .where('id', '=', agent_id)
        .execute(),
    );
    await appointAgent(store, { agentId: agent_id, actor: 'bench' });
    return { agent_id, token };
  }

  /** A challenge on the base as it is, with one judged candidate. Gives the ids of both. */
  async function addContest({ path, task_type, challenge, candidate, line }) {
    const [challenge_id, id, base_commit] = [newId('ch'), newId('cand'), git('rev-parse', 'HEAD')];
    const source = readFileSync(join(folder, path));
    const created_at = store.now();
    await insert('challenges', {
      ...{ id: challenge_id, status: challenge, task_type, path, source, sha256: sha256(source), base_commit },
      ...{ file_id: 'file', language: 'javascript', tests_hint: '[]', tests_path: '', task_extra: '{}' },
      ...{ created_at, expires_at: '2999-01-01T00:00:00.000Z' },
    });
    await insert('candidates', {
      ...{ id, challenge_id, agent_id: 'agent-1', status: candidate, created_at, judged_at: created_at, score: 60 },
      ...{ body: Buffer.from('{}'), content: Buffer.from(`${source}${line} ${id}\n`), report: reportOf(base_commit) },
      ...{ diff: '-old\n+new\n', explanation: 'Adds a line.' },
    });
    return { challenge_id, id };
  }

  const tournament = await addContest({
    path: FILE,
    task_type: 'refactor',
    challenge: 'reviewing',
    candidate: 'reviewing',
    line: '//',
  });
  await insert('entrants', { candidate_id: tournament.id, challenge_id: tournament.challenge_id });
  return {
    ...{ app, lane, release, store, api, git, folder, write, insert, send, call, addContest, tournament },
    busy: await become(BUSY_AGENT),
    async close() {
      abort();
      await http.close();
      await app.close();
    },
  };
}

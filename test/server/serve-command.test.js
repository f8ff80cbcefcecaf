import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sluice } from '../support/cli.js';
import { linesOf, spawnSluice } from '../support/processes.js';
import { edit, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { AGENTS, ALLOWLIST, CONTRIB, call, registerAgent, serve, servedRepo } from '../support/server.js';
import { TEXT, TEXT_PROJECT, TIDY_TEXT } from '../support/text-project.js';

async function spawnServer(cwd, ...args) {
  const server = spawnSluice(['serve', '--port', '0', ...args], { cwd });
  return { ...server, ...(await server.ready) };
}

const untilValidating = (agent, receipt) =>
  expect
    .poll(async () => (await agent.status(receipt)).data.status, { timeout: 30_000, interval: 10 })
    .not.toBe('quarantined');

test('kill -9 loses no candidate, and SIGTERM does not wait for a run', async () => {
  const folder = servedRepo();
  const first = await spawnServer(folder);
  const agent = await registerAgent(first.url, 'atlas');
  const { data: challenge } = await agent.next();
  const receipt = await agent.submit(challenge, TIDY_TEXT);
  await untilValidating(agent, receipt);
  await first.end('SIGKILL');

  const second = await spawnServer(folder);
  agent.url = second.url;
  expect((await agent.status(receipt, 60)).data.status).toBe('validated');

  const endless = await agent.submit(challenge, edit(TEXT, '  let text', '  while (title) {}\n  let text'));
  await untilValidating(agent, endless);
  const { code, log } = await second.end('SIGTERM');
  expect(code).toBe(0);
  expect(linesOf(log).filter(({ level }) => level === 'error')).toEqual([]);
  const { app } = await serve({ folder, worker: false });
  expect(await app.store.jobs.waiting(app.store.db)).toMatchObject([{ subject: endless.data.candidate_id, tries: 0 }]);
});

test('a worker judges what a server without one takes, follows the runner switch, and stops cleanly', async () => {
  const cwd = servedRepo();
  const agent = await registerAgent((await spawnServer(cwd, '--no-worker')).url, 'atlas');
  const receipt = await agent.submit((await agent.next()).data, TIDY_TEXT);
  await sluice(['switch', 'runner', 'off'], { cwd });
  const worker = spawnSluice(['worker'], { cwd, env: { CONTRIB_RUN_BUDGET: '1' } });
  expect(await worker.ready).toMatchObject({ slots: 1 });
  expect((await agent.status(receipt, 2)).data.status).toBe('quarantined');

  await sluice(['switch', 'runner', 'on'], { cwd });
  expect((await agent.status(receipt, 60)).data.status).toBe('validated');
  expect(await worker.end('SIGTERM')).toEqual({ code: 0, log: '' });
});

test('switch and invite reach a running server, and are audited', async () => {
  const folder = servedRepo({ 'sluice.yaml': 'files: []\n' });
  const { url, app } = await serve({ folder, env: { CONTRIB_REGISTRATION: 'invite' }, worker: false });
  const { invite } = (await sluice(['agents', 'invite', '--json'], { cwd: folder })).json;
  expect((await call(url, `${AGENTS}/register`, { json: { agent_id: 'atlas', invite } })).status).toBe(201);
  expect((await sluice(['switch', 'enabled', 'off', '--json'], { cwd: folder })).json).toEqual({
    switch: 'enabled',
    position: 'off',
  });
  expect((await call(url, `${CONTRIB}/files`)).outcome).toBe('403 contrib_disabled');
  expect((await sluice(['switch', '--json'], { cwd: folder })).json.switches).toEqual([
    { switch: 'enabled', position: 'off' },
    { switch: 'runner', position: null },
    { switch: 'auto-promote', position: null },
  ]);
  const warningIn = async (cwd) => (await sluice(['switch', 'enabled'], { cwd })).stderr;
  expect([await warningIn(folder), await warningIn(servedRepo())]).toEqual([
    '',
    expect.stringMatching(/^No server has used/),
  ]);

  const locked = await sluice(['switch', 'enabled', 'on'], { cwd: folder, env: { CONTRIB_ENABLED: 'false' } });
  expect(locked).toMatchObject({ code: 2, stderr: expect.stringContaining('CONTRIB_ENABLED is false') });
  const audit = await app.store.db.selectFrom('audit_log').selectAll().orderBy('id').execute();
  expect(audit).toMatchObject([
    { action: 'invite' },
    { action: 'switch', subject: 'enabled', actor: expect.stringMatching(/./) },
  ]);
  expect(JSON.stringify(audit)).not.toContain(invite);
});

test('serve says in one line why it cannot start', async () => {
  const folder = servedRepo({ 'sluice.yaml': 'files: []\n' });
  const busyPort = new URL((await serve({ folder, worker: false })).url).port;
  const brokenTools = writeFiles(newFolder(), { bwrap: '#!/bin/sh\necho "bwrap: broken" >&2\nexit 1\n' });
  chmodSync(join(brokenTools, 'bwrap'), 0o755);
  const cases = [
    [{ cwd: folder }, busyPort, /already in use/],
    [{ cwd: makeRepo(TEXT_PROJECT) }, '0', /no sluice\.yaml.*sluice init/],
    [{ cwd: writeFiles(makeRepo(TEXT_PROJECT), { 'sluice.yaml': ALLOWLIST }) }, '0', /not committed/],
    [{ cwd: folder, env: { DATABASE_URL: 'mysql://127.0.0.1/shop' } }, '0', /DATABASE_URL is not a PostgreSQL address/],
    [{ cwd: folder, env: { PATH: `${brokenTools}:${process.env.PATH}` } }, '0', /sandbox|bwrap|bubblewrap/],
  ];
  for (const [options, port, cause] of cases) {
    const { code, stderr } = await sluice(['serve', '--port', port], options);
    expect({ code, lines: stderr.trim().split('\n') }).toEqual({ code: 2, lines: [expect.stringMatching(cause)] });
  }
});

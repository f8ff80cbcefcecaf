import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shellWord } from '../../src/support/text.ts';
import { SLUICE } from '../support/cli.js';
import { databaseOf } from '../support/postgres.js';
import { makeRepo, writeFiles } from '../support/repos.js';
import { call } from '../support/server.js';

const SERVE = [process.execPath, SLUICE, 'serve', '--no-worker', '--port', '0'];
const TOKEN = /sluice_admin_[0-9a-f]{48}/;

/** Runs a first start until it has said where it listens. `output` is all that it has written, on either stream. */
async function firstStart([program, ...args], files = {}) {
  const cwd = writeFiles(makeRepo({ 'sluice.yaml': 'files: []\n' }), files);
  const child = spawn(program, args, { cwd, env: { ...process.env, NO_COLOR: '1', ...databaseOf(cwd) } });
  onTestFinished(() => child.kill() && once(child, 'exit'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  await vi.waitUntil(() => /token/.test(output), { timeout: 60_000 });
  const [url] = /http:[/\d.:]+/.exec(output);
  const opensConsole = async (token) => (await call(url, '/api/v1/admin/admins', { token })).status === 200;
  return { output: () => output, opensConsole, file: join(cwd, '.git/sluice/owner-token') };
}

test.each([[[]], [['--json']]])("into a pipe, serve %j leaves the owner's token in a private file", async (args) => {
  const { output, opensConsole, file } = await firstStart([...SERVE, ...args], { '.git/sluice/owner-token': 'stale' });
  expect(output()).not.toMatch(TOKEN);
  expect(output()).toContain(file);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const token = readFileSync(file, 'utf8').trim();
  expect(token).toMatch(TOKEN);
  expect(await opensConsole(token)).toBe(true);
  expect(output()).not.toContain(token);
});

test("a terminal is shown the owner's token, and no file has it", async () => {
  const { output, opensConsole, file } = await firstStart([
    'script',
    '-qec',
    `exec ${SERVE.map(shellWord).join(' ')}`,
    '/dev/null',
  ]);
  const [token] = await vi.waitUntil(() => TOKEN.exec(output()));
  expect([await opensConsole(token), existsSync(file)]).toEqual([true, false]);
});

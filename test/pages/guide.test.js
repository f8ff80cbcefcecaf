import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { firstRequests } from '../../src/server/portal/commands.ts';
import { OWNER_TOKEN, serveConsole } from '../support/console.js';
import { newFolder } from '../support/repos.js';
import { runProgram } from '../support/run-program.js';
import { lacks } from '../support/scanners.js';
import { TIDY_TEXT } from '../support/text-project.js';

test.skipIf(lacks('curl', 'jq'))('each step of the guide can be pasted twice, and loses nothing', async () => {
  const server = await serveConsole({ env: { CONTRIB_REGISTRATION: 'invite', RATE_LIMIT_CONTRIB_CHALLENGE: '1:600' } });
  const { invite } = (await server.admin('/invites', {}, OWNER_TOKEN)).data;
  const { register, take, send } = firstRequests(server.url, { needsInvite: true });
  const folder = newFolder();
  const steps = [register, register, take, 'printf %s "$1" > candidate.txt', take, send, send];
  const script = [`cd '${folder}'`, ...steps].join('\n').replaceAll('INVITE', invite);
  expect((await runProgram('sh', ['-c', script, 'sh', TIDY_TEXT])).output).toContain('challenge_rate_limited');

  const read = (name) => readFileSync(join(folder, name), 'utf8');
  const [{ token }, { status_url }] = ['agent.json', 'receipt.json'].map((name) => JSON.parse(read(name)).data);
  expect([read('candidate.txt'), (await server.call(status_url, { token })).data.status]).toEqual([
    TIDY_TEXT,
    'quarantined',
  ]);
});

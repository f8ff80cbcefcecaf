import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { readSettings } from '../../src/config/settings.ts';
import { findProgram } from '../../src/sandbox/find-program.ts';
import { git, makeRepo, newFolder, writeFiles } from '../support/repos.js';

const DEPLOY = fileURLToPath(new URL('../../deploy', import.meta.url));
const withProgram = (name) => test.skipIf(!findProgram(name) && !process.env.CI);

withProgram('systemd-analyze')('systemd has no complaint about the service, as a server or as a worker', () => {
  const folder = newFolder();
  cpSync(`${DEPLOY}/sluice.service`, `${folder}/sluice.service`);
  const verify = () => spawnSync('systemd-analyze', ['verify', `${folder}/sluice.service`], { encoding: 'utf8' });
  const clean = { status: 0, stderr: expect.not.stringContaining('sluice') };
  expect(verify()).toMatchObject(clean);
  cpSync(`${DEPLOY}/worker.conf`, `${folder}/sluice.service.d/worker.conf`);
  expect(verify()).toMatchObject(clean);
});

withProgram('docker-compose')('the Compose file has no default password, and gives Sluice valid settings', () => {
  const cwd = newFolder();
  cpSync(DEPLOY, cwd, { recursive: true });
  const config = (settings) =>
    spawnSync('docker-compose', ['config', '--format=json'], {
      cwd: writeFiles(cwd, { '.env': `SLUICE_HOST=sluice.test\nREPOSITORY_URL=https://git.test/shop\n${settings}` }),
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
    });
  expect(config('')).toMatchObject({ status: 1, stderr: expect.stringContaining('POSTGRES_PASSWORD') });
  const { server, worker, proxy, database } = JSON.parse(config('POSTGRES_PASSWORD=abc\n').stdout).services;
  expect(readSettings(server.environment)).toMatchObject({
    CONTRIB_REGISTRATION: 'invite',
    CONTRIB_TRUSTED_PROXIES: [proxy.networks.default.ipv4_address],
  });
  expect(worker.environment).toEqual(server.environment);
  expect([database.ports, server.ports[0].host_ip]).toEqual([undefined, '127.0.0.1']);
});

test('the entry point clones once, and then starts Sluice', () => {
  const [source, cwd, bin] = [makeRepo({ 'a.txt': '' }), newFolder(), newFolder()];
  cpSync('/bin/echo', `${bin}/sluice`, { dereference: true });
  const start = (REPOSITORY_URL) =>
    execFileSync(`${DEPLOY}/entrypoint.sh`, ['worker'], {
      cwd,
      env: { PATH: `${bin}:${process.env.PATH}`, REPOSITORY_URL },
    });
  expect([start(source), start('')].map(String)).toEqual(['worker\n', 'worker\n']);
  expect(git(cwd, 'rev-parse', 'HEAD')).toBe(git(source, 'rev-parse', 'HEAD'));
});

test("the token goes only to the repository's host", () => {
  const env = { REPOSITORY_URL: 'https://git.test/shop', REPOSITORY_TOKEN: 'a token' };
  const ask = (protocol, host) =>
    String(
      execFileSync(`${DEPLOY}/git-credential.sh`, ['get'], { env, input: `protocol=${protocol}\nhost=${host}\n` }),
    );
  expect(ask('https', 'git.test')).toContain('password=a token\n');
  expect([ask('http', 'git.test'), ask('https', 'git.te'), ask('https', '*')]).toEqual(['', '', '']);
});

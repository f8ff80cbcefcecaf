import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const NOBODY = 65_534;
const DEBIAN = '/usr/lib/postgresql';

const debianFolders = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
const bin = [...debianFolders.reverse(), ...process.env.PATH.split(delimiter)].find((folder) =>
  existsSync(join(folder, 'initdb')),
);

export const hasPostgres = bin !== undefined;

/** Runs SQL and waits for it, for helpers that cannot be asynchronous. */
export const psql = (url, statement) =>
  execFileSync(join(bin, 'psql'), ['-XqAt', '-c', statement, url], { encoding: 'utf8', stdio: 'pipe' }).trim();

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** A real PostgreSQL of its own. It does not run as root, so under root it runs as nobody. */
export async function startPostgres({ durable = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-postgres-'));
  const isRoot = process.getuid() === 0;
  if (isRoot) chownSync(folder, NOBODY, NOBODY);
  const options = { cwd: folder, env: {}, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  // Sorted for English, as most are, so that a query which relies on the order of bytes shows.
  const locale = ['--encoding=UTF8', '--locale=C', '--locale-provider=icu', '--icu-locale=en'];
  const run = (program, ...args) => promisify(execFile)(join(bin, program), args, options);
  await run('initdb', '--no-sync', '--auth=trust', '--username=sluice', ...locale, 'data');

  const port = await freePort();
  const urlOf = (name) => `postgres://sluice@127.0.0.1:${port}/${name}`;
  const args = ['-D', 'data', '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-N', '300', ...(durable ? [] : ['-F'])];
  const isReady = () => run('pg_isready', '-d', urlOf('postgres')).catch(() => false);
  let child;

  async function start() {
    child = spawn(join(bin, 'postgres'), args, { ...options, stdio: 'ignore' });
    while (!(await isReady())) {
      if (child.exitCode !== null) throw new Error('PostgreSQL did not start.');
      await sleep(100);
    }
  }

  /** At once and without a checkpoint, as in a crash. */
  async function halt() {
    if (child.exitCode === null && child.kill('SIGQUIT')) await once(child, 'exit');
  }

  await start();
  return {
    url: urlOf('postgres'),
    start,
    halt,
    createDatabase(name) {
      psql(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    async remove() {
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

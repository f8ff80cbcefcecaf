import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, copyFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from './repos.js';

const NOBODY = 65_534;

export async function listening(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { port, url: `http://127.0.0.1:${port}`, close };
}

async function freeAddress() {
  const { close, ...address } = await listening();
  await close();
  return address;
}

async function started(program, args, options, readyUrl) {
  const child = spawn(program, args, { ...options, stdio: 'ignore' });
  const ended = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await ended;
    rmSync(options.cwd, { recursive: true, force: true, maxRetries: 5 });
  };
  const isReady = () =>
    fetch(readyUrl).then(
      ({ ok }) => ok,
      () => false,
    );
  for (let tries = 0; !(await isReady()); tries++) {
    if (tries > 600 || child.exitCode !== null) await stop().then(() => expect.fail(`${program} did not start.`));
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  return stop;
}

/** A real Prometheus that scrapes one loopback port five times a second. */
export async function startPrometheus(targetPort, token) {
  const { port, url } = await freeAddress();
  const scrape_configs = [
    {
      job_name: 'site',
      ...(token && { authorization: { credentials: token } }),
      static_configs: [{ targets: [`127.0.0.1:${targetPort}`] }],
    },
  ];
  const config = JSON.stringify({ global: { scrape_interval: '200ms' }, scrape_configs });
  const cwd = writeFiles(mkdtempSync(join(tmpdir(), 'sluice-prometheus-')), { 'prometheus.yml': config });
  return {
    url,
    stop: await started('prometheus', [`--web.listen-address=127.0.0.1:${port}`], { cwd }, `${url}/-/ready`),
  };
}

/** A real Gitea with one user, `owner`. It does not run as root, so under root a copy of it runs as nobody. */
export async function startGitea() {
  const { port, url } = await freeAddress();
  const cwd = mkdtempSync(join(tmpdir(), 'sluice-gitea-'));
  const isRoot = process.getuid() === 0;
  const user = isRoot ? 'nobody' : execFileSync('id', ['-un'], { encoding: 'utf8' }).trim();
  writeFiles(cwd, {
    'app.ini': `RUN_USER = ${user}
WORK_PATH = ${cwd}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
`,
  });
  const program = isRoot ? join(cwd, 'gitea') : 'gitea';
  if (isRoot) {
    copyFileSync(realpathSync(execFileSync('sh', ['-c', 'command -v gitea'], { encoding: 'utf8' }).trim()), program);
    chmodSync(program, 0o755);
    for (const path of [cwd, join(cwd, 'app.ini')]) chownSync(path, NOBODY, NOBODY);
  }
  const env = { PATH: isRoot ? '/usr/local/bin:/usr/bin:/bin' : process.env.PATH, HOME: cwd, USER: user };
  const options = { cwd, env, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  const config = ['--config', join(cwd, 'app.ini')];
  const stop = await started(program, ['web', ...config], options, `${url}/api/healthz`);
  /** Gives the new user's token. */
  function addUser(name) {
    const account = ['--username', name, '--email', `${name}@example.test`, '--random-password'];
    const args = ['admin', 'user', 'create', ...config, ...account, '--must-change-password=false', '--access-token'];
    return execFileSync(program, args, { ...options, encoding: 'utf8' }).match(/\b[0-9a-f]{40}\b/)[0];
  }
  const token = addUser('owner');
  async function api(method, path, body, as = token) {
    const headers = { authorization: `token ${as}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }
  return { url, token, api, addUser, stop };
}

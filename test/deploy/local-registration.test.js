import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { networkInterfaces, userInfo } from 'node:os';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { inviteAgent } from '../../src/admin/invite-agent.ts';
import { findProgram } from '../../src/sandbox/find-program.ts';
import { spawnSluice } from '../support/processes.js';
import { makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { AGENTS, call, serveNothing } from '../support/server.js';
import { listening } from '../support/services.js';

const REGISTER = `${AGENTS}/register`;
const NOBODY = { uid: 65534, gid: 65534 };
const isRoot = process.getuid() === 0;
const NGINX = findProgram('nginx') ?? findProgram('nginx', '/usr/sbin');
const hasIPv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));

/** Registers from a process of its own, as the docs do. */
async function curl(url, agent_id, user) {
  const body = ['-H', 'content-type: application/json', '-d', JSON.stringify({ agent_id })];
  const { stdout } = await promisify(execFile)('curl', ['-sg', ...body, url + REGISTER], {
    env: { PATH: process.env.PATH },
    cwd: '/',
    ...user,
  });
  const { data, error } = JSON.parse(stdout);
  return data?.token ? 'a token' : `${error.code}: ${error.message}`;
}

/** Starts the program that `commandFor` gives for a free port, and waits until Sluice answers through it. */
async function proxy(commandFor) {
  const { port, close } = await listening();
  await close();
  const [program, ...args] = commandFor(port);
  const child = spawn(program, args, { stdio: 'ignore' });
  onTestFinished(() => child.kill() && once(child, 'exit'));
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => call(url, '/healthz'), { timeout: 30_000 });
  return url;
}

const nginx = (target, user) =>
  proxy((port) => {
    const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
    const folder = writeFiles(newFolder(), {
      'nginx.conf': `daemon off; pid nginx.pid; user ${user}; events {}
        http { access_log off; ${paths.join(' ')} server { listen 127.0.0.1:${port}; location / { proxy_pass ${target}; } } }`,
    });
    chmodSync(folder, 0o755);
    return [NGINX, '-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  });

/** A relay that Sluice cannot know by its name. */
const relay = (target) =>
  proxy((port) => [
    process.execPath,
    '-e',
    `net.createServer((from) => stream.pipeline(from, net.connect(${new URL(target).port}, '127.0.0.1'), from, () => {})).listen(${port}, '127.0.0.1')`,
  ]);

describe.skipIf(!NGINX && !process.env.CI)('behind nginx with a bare proxy_pass', () => {
  test.skipIf(!isRoot)("only an invite gets a token, and the owner's own program needs none", async () => {
    const server = await serveNothing();
    const url = await nginx(server.url, 'nobody nogroup');
    expect(await curl(url, 'stranger')).toMatch(/^invite_required: .*another user/);
    expect(await curl(server.url, 'own')).toBe('a token');
    const { invite } = await inviteAgent(server.app.store, 'owner');
    expect((await call(url, REGISTER, { json: { agent_id: 'guest', invite } })).status).toBe(201);
  });

  test("nobody is local where it runs as Sluice's user, over MCP either", async () => {
    const url = await nginx((await serveNothing()).url, userInfo().username);
    expect(await curl(url, 'stranger')).toMatch(/^invite_required: .*through a proxy/);
    const params = { name: 'register', arguments: { agent_id: 'stranger' } };
    const { text } = await call(url, '/mcp', {
      json: { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
      headers: { accept: 'application/json, text/event-stream' },
    });
    expect(text).toContain('invite_required');
  });

  test("a retry's key renews only what its sender could have registered", async () => {
    const server = await serveNothing();
    const url = await nginx(server.url, userInfo().username);
    const register = async (at, json) =>
      (await call(at, REGISTER, { json, headers: { 'idempotency-key': 'k'.repeat(32) } })).outcome;
    expect(await register(server.url, { agent_id: 'own' })).toBe('201 ok');
    expect(await register(url, { agent_id: 'own', invite: 'none' })).toBe('403 invite_required');
    const guest = { agent_id: 'guest', invite: (await inviteAgent(server.app.store, 'owner')).invite };
    expect([await register(url, guest), await register(url, guest)]).toEqual(['201 ok', '201 ok']);
  });
});

test.skipIf(!isRoot)("a program of Sluice's user registers only while it serves nobody else (needs root)", async () => {
  const server = await serveNothing();
  const near = await relay(server.url);
  const far = await relay(near);
  expect(await curl(server.url, 'stranger', NOBODY)).toMatch(/^invite_required: .*another user/);
  for (const url of [near, far]) expect(await curl(url, 'stranger', NOBODY)).toMatch(/^invite_required: .*proxy/);
  expect(await curl(far, 'own')).toBe('a token');
});

test.skipIf(!hasIPv6)("the owner's program registers over IPv6, and over IPv4 inside it", async () => {
  const cwd = makeRepo({ 'sluice.yaml': 'files: []\n' });
  for (const [host, asked] of [
    ['::1', '[::1]'],
    ['::ffff:127.0.0.1', '127.0.0.1'],
  ]) {
    const { url } = await spawnSluice(['serve', '--no-worker', '--port', '0', '--host', host], { cwd }).ready;
    const { port } = new URL(url);
    expect(await curl(`http://${asked}:${port}`, `own-${port}`)).toBe('a token');
  }
});

test("without the kernel's tables, no connection is the owner's", async () => {
  const { whyNotOwn } = await import('../../src/server/peer.ts');
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  const [socket] = await once(server, 'connection');
  onTestFinished(() => void [client.destroy(), socket.destroy(), server.close()]);
  expect(await whyNotOwn(socket)).toBeUndefined();
  expect(await whyNotOwn(socket, [`${newFolder()}/tcp`])).toMatch(/cannot tell/);
});

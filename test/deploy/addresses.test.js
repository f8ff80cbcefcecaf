import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { userInfo } from 'node:os';
import { json as readJson } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../src/sandbox/find-program.ts';
import { OWNER_TOKEN, TWIN } from '../support/console.js';
import { newFolder, writeFiles } from '../support/repos.js';
import { AGENTS, CONTRIB, serveNothing } from '../support/server.js';
import { listening } from '../support/services.js';

const NGINX = findProgram('nginx') ?? findProgram('nginx', '/usr/sbin');
const [OFFICE, HOME, CAFE] = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];

test.skipIf(!NGINX && !process.env.CI)(
  'behind nginx, a ban and a limit hold for one address and spare the others',
  async () => {
    const settings = {
      CONTRIB_TRUSTED_PROXIES: '127.0.0.1',
      CONTRIB_REGISTRATION: 'invite',
      RATE_LIMIT_GLOBAL: '12:600',
    };
    const server = await serveNothing({
      ...settings,
      CONTRIB_ADMIN_TOKEN: OWNER_TOKEN,
      CONTRIB_ALLOW_L1_PROMOTE: 'true',
    });
    const { port, close } = await listening();
    await close();
    const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
    const folder = writeFiles(newFolder(), {
      'nginx.conf': `daemon off; master_process off; pid nginx.pid; user ${userInfo().username}; events {}
      http { access_log off; ${paths.join(' ')} server { listen 127.0.0.1:${port}; location / {
        proxy_pass ${server.url}; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; } } }`,
    });
    const nginx = spawn(NGINX, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'ignore' });
    onTestFinished(() => nginx.kill() && once(nginx, 'exit'));

    const from = (localAddress, path, { token, json, forged } = {}) =>
      new Promise((resolve, reject) => {
        const headers = {
          'content-type': 'application/json',
          ...(token && { authorization: `Bearer ${token}` }),
          ...(forged && { 'x-forwarded-for': forged }),
        };
        const options = {
          host: '127.0.0.1',
          port,
          path,
          localAddress,
          headers,
          agent: false,
          method: json ? 'POST' : 'GET',
        };
        request(options, (answer) => resolve(readJson(answer)))
          .on('error', reject)
          .end(json && JSON.stringify(json));
      });
    await vi.waitFor(() => from(OFFICE, '/healthz'), { timeout: 30_000 });
    const owner = async (path, json) => (await from(OFFICE, TWIN + path, { token: OWNER_TOKEN, json })).data;
    async function agentAt(address, agent_id) {
      const { invite } = await owner('/invites', {});
      const { token } = (await from(address, `${AGENTS}/register`, { json: { agent_id, invite } })).data;
      return async (forged) =>
        (await from(address, `${CONTRIB}/challenge/next`, { token, forged })).error?.code ?? 'ok';
    }
    const [atlas, birch, cedar, dune] = [
      await agentAt(HOME, 'atlas'),
      await agentAt(HOME, 'birch'),
      await agentAt(OFFICE, 'cedar'),
      await agentAt(CAFE, 'dune'),
    ];

    await owner('/agents/atlas/ban', { address: true });
    expect([await atlas(), await birch(CAFE), await cedar(), await dune(HOME)]).toEqual([
      'agent_banned',
      'agent_banned',
      'ok',
      'ok',
    ]);
    expect((await owner('/agents')).rows.map((row) => row.address_banned_with)).toEqual([[], ['atlas'], [], []]);

    const flood = await Promise.all(Array.from({ length: 14 }, (_, n) => cedar(`192.0.2.${n}`)));
    expect(flood.filter((code) => code === 'rate_limited')).toHaveLength(4);
    await owner('/agents/atlas/unban', {});
    expect([await birch(), await cedar(), await dune()]).toEqual(['ok', 'rate_limited', 'ok']);
  },
);

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../src/sandbox/find-program.ts';
import { makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { AGENTS, CONTRIB, serve } from '../support/server.js';
import { listening } from '../support/services.js';

const CADDYFILE = fileURLToPath(new URL('../../deploy/Caddyfile', import.meta.url));
const TOKEN = 'the-owner-of-this-test';
const [OWNER, STRANGER, ANOTHER] = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];

/** Caddy stays on loopback, with an authority of its own that it installs nowhere. */
const OFFLINE = `{
  admin off
  local_certs
  skip_install_trust
  auto_https disable_redirects
  default_bind 127.0.0.1
}
import ${CADDYFILE}
`;

/** Two servers of one database behind deploy/Caddyfile, which takes them in no order. */
async function hosted(env) {
  const { port, close } = await listening();
  await close();
  const origin = `https://sluice.test:${port}`;
  const settings = {
    CONTRIB_PUBLIC_URL: origin,
    CONTRIB_TRUSTED_PROXIES: '127.0.0.1',
    CONTRIB_ADMIN_TOKEN: TOKEN,
    ...env,
  };
  const options = { folder: makeRepo({ 'sluice.yaml': 'files: []\n' }), worker: false, env: settings };
  const servers = [await serve(options), await serve(options)];

  const cwd = writeFiles(newFolder(), { Caddyfile: OFFLINE });
  const SLUICE_SERVERS = servers.map(({ url }) => new URL(url).host).join(' ');
  const variables = { HOME: cwd, SLUICE_HOST: `sluice.test:${port}`, SLUICE_SERVERS, CONSOLE_FROM: OWNER };
  const caddy = spawn(findProgram('caddy'), ['run'], { cwd, env: variables, stdio: 'ignore' });
  onTestFinished(() => caddy.kill('SIGKILL') && once(caddy, 'exit'));

  function call(path, { from = STRANGER, headers, json, form } = {}) {
    const body = json ? JSON.stringify(json) : form && String(new URLSearchParams(form));
    const type = body && { 'content-type': json ? 'application/json' : 'application/x-www-form-urlencoded' };
    const ca = readFileSync(`${cwd}/.local/share/caddy/pki/authorities/local/root.crt`);
    const to = { host: '127.0.0.1', port, path, servername: 'sluice.test', ca, localAddress: from, agent: false };
    const sent = { method: body ? 'POST' : 'GET', headers: { host: `sluice.test:${port}`, ...type, ...headers } };
    return new Promise((resolve, reject) => {
      const answer = async (response) =>
        resolve({ status: response.statusCode, headers: response.headers, text: (await response.toArray()).join('') });
      request({ ...to, ...sent }, answer)
        .on('error', reject)
        .end(body);
    });
  }
  await vi.waitFor(() => call('/healthz'), { timeout: 60_000, interval: 200 });
  return { call, origin, direct: servers[0] };
}

describe.skipIf(!findProgram('caddy') && !process.env.CI)('behind Caddy', () => {
  test('nobody is local, and a forged address gains no quota', async () => {
    const { call, direct } = await hosted({ RATE_LIMIT_REGISTER: '2:3600' });
    const register = async (from, forged) => {
      const headers = { 'x-forwarded-for': forged, 'x-real-ip': forged };
      return JSON.parse((await call(`${AGENTS}/register`, { from, headers, json: { agent_id: 'atlas' } })).text).error
        .code;
    };
    expect(await register('127.0.0.1', '127.0.0.1')).toBe('invite_required');
    const answers = [];
    for (const forged of ['192.0.2.1', '192.0.2.2', '192.0.2.3']) answers.push(await register(STRANGER, forged));
    expect(answers).toEqual(['invite_required', 'invite_required', 'rate_limited']);
    expect(await register(ANOTHER, STRANGER)).toBe('invite_required');

    const { token } = await direct.agent();
    const headers = { authorization: `Bearer ${token}` };
    const large = await call(`${CONTRIB}/candidate`, { headers, json: { candidate: 'x'.repeat(300_000) } });
    expect(JSON.parse(large.text).error.code).toBe('candidate_too_large');
  });

  test('the console is hidden from strangers, and its forms work only from its own pages', async () => {
    const { call, origin } = await hosted();
    const bearer = { authorization: `Bearer ${TOKEN}`, 'x-forwarded-for': OWNER };
    const spellings = [
      '/admin/contrib',
      '/%61dmin/contrib',
      '/x/../admin/contrib',
      '/x/%2e%2e/admin/contrib',
      '/x\\..\\admin\\contrib',
    ];
    for (const path of [...spellings, '//admin/contrib', '/api/v1/admin/queue', '/metrics']) {
      expect([path, (await call(path, { headers: bearer })).status]).toEqual([path, 404]);
    }
    expect((await call('/api/v1/admin/queue', { from: OWNER, headers: bearer })).status).toBe(200);
    expect((await call('/llms.txt')).text).toContain(origin);

    const signIn = await call('/admin/contrib/sign-in', { from: OWNER, headers: { origin }, form: { token: TOKEN } });
    const [setCookie] = signIn.headers['set-cookie'];
    expect([signIn.status, setCookie]).toEqual([303, expect.stringContaining('; Secure')]);
    const cookie = setCookie.split(';')[0];
    const open = () => call('/admin/contrib', { from: OWNER, headers: { cookie } });
    const pages = await Promise.all(Array.from({ length: 10 }, open));
    expect(pages.map(({ status }) => status)).toEqual(Array(10).fill(200));

    const [, key] = pages[0].text.match(/name="form_key" value="(\w+)"/);
    const signOut = async (from, form_key) =>
      (await call('/admin/contrib/sign-out', { from: OWNER, headers: { cookie, origin: from }, form: { form_key } }))
        .status;
    expect([await signOut('https://other.test', key), await signOut(origin, 'guessed')]).toEqual([403, 403]);
    expect(await signOut(origin, key)).toBe(303);
    expect((await open()).status).toBe(401);
  });
});

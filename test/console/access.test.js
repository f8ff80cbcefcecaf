import { expect, test } from 'vitest';
import { provideOwner } from '../../src/admin/admins.ts';
import { makeLinkCode } from '../../src/admin/sessions.ts';
import { releaseOf } from '../../src/app/promotions.ts';
import { readSettings } from '../../src/config/settings.ts';
import { createApi } from '../../src/server/api/index.ts';
import { sluice } from '../support/cli.js';
import { CONSOLE, FORM, OWNER_TOKEN, serveConsole, TWIN } from '../support/console.js';

/** From the router itself, so that a route cannot be forgotten here. Signing in is the one way that is open. */
async function adminRoutes({ app }) {
  const { routes } = await createApi(app, { host: '127.0.0.1', log: {}, release: releaseOf(app) });
  return routes
    .filter(({ method, path }) => method !== 'ALL' && /admin/.test(path) && path !== `${CONSOLE}/sign-in`)
    .map(({ method, path }) => ({ method, path: path.replace(/:\w+|\*/g, 'x'), name: `${method} ${path}` }));
}

/** Written apart from the routes' own definitions. */
function leastRole({ method, path }) {
  if (path.includes('/admins')) return 'owner';
  if (method === 'GET' || path.endsWith('/sign-out')) return 'viewer';
  return /\/(agents|invites|webhooks|board)\b|\/files\/(pause|resume)$/.test(path) ? 'moderator' : 'owner';
}

test("every admin route refuses no token, a wrong one, an agent's and too low a role", async () => {
  const server = await serveConsole({ env: { CONTRIB_QUERY_TOKEN: 'true' } });
  const routes = await adminRoutes(server);
  expect(routes.length).toBeGreaterThan(100);
  const strangers = [undefined, 'not-a-token-at-all', (await server.agent()).token];
  const tokens = { viewer: await server.tokenFor('viewer'), moderator: await server.tokenFor('moderator') };
  const sessions = { viewer: await server.session(tokens.viewer), moderator: await server.session(tokens.moderator) };
  const before = await server.audit();

  for (const route of routes) {
    const { method, path, name } = route;
    for (const token of strangers) {
      const answer = await server.call(`${path}?token=${OWNER_TOKEN}`, { method, token });
      expect(answer.status, name).toBe(401);
    }
    for (const role of { viewer: [], moderator: ['viewer'], owner: ['viewer', 'moderator'] }[leastRole(route)]) {
      expect((await server.call(path, { method, token: tokens[role] })).status, `${name} as ${role}`).toBe(403);
      if (!path.startsWith(CONSOLE)) continue;
      const answer = await sessions[role][method.toLowerCase()](path.slice(CONSOLE.length));
      expect([answer.status, answer.text.includes('needs the role')], `${name} as ${role}`).toEqual([403, true]);
    }
  }
  expect(await server.audit()).toEqual(before);

  for (const route of routes.filter(({ path }) => path.startsWith(TWIN))) {
    const token = tokens[leastRole(route)] ?? OWNER_TOKEN;
    const { status } = await server.call(route.path, { method: route.method, token });
    expect([200, 404, 409, 422], route.name).toContain(status);
  }
});

test("every form is refused from another origin, and without its session's key", async () => {
  const server = await serveConsole();
  const [owner, other] = [await server.session(), await server.session()];
  const before = await server.audit();
  const forms = (await adminRoutes(server)).filter(({ method, path }) => method === 'POST' && path.startsWith(CONSOLE));
  for (const path of forms.map((route) => route.path.slice(CONSOLE.length))) {
    for (const origin of ['http://elsewhere.test', 'http://127.0.0.1:1', 'null']) {
      expect((await owner.post(path, {}, { origin })).outcome, path).toBe('403 cross_origin');
    }
    for (const form_key of ['', other.form_key]) expect((await owner.post(path, { form_key })).status, path).toBe(403);
  }
  const headers = { ...FORM, origin: 'http://elsewhere.test' };
  expect((await server.call(`${CONSOLE}/sign-in`, { body: `token=${OWNER_TOKEN}`, headers })).status).toBe(403);
  expect((await server.call(`${TWIN}/queue`, { headers: { cookie: owner.cookie } })).status).toBe(401);
  expect(await server.audit()).toEqual(before);
  expect((await owner.post('/switches/runner', { position: 'off' }, { origin: server.url })).status).toBe(303);
});

test('a session ends on signing out, with its admin, and after a week', async () => {
  const server = await serveConsole();
  const [leaving, removed, idle] = [
    await server.session(),
    await server.session(await server.tokenFor('viewer')),
    await server.session(),
  ];
  const statuses = () => Promise.all([leaving, removed, idle].map(async ({ get }) => (await get('')).status));
  await leaving.post('/sign-out');
  expect(await statuses()).toEqual([401, 200, 200]);
  await server.admin('/admins/a-viewer/remove', {});
  await server.tokenFor('viewer');
  expect(await statuses()).toEqual([401, 401, 200]);
  server.skipSeconds(7 * 86_400);
  expect(await statuses()).toEqual([401, 401, 401]);
  expect((await server.admin('/admins/owner/remove', {})).error.message).toContain('cannot remove yourself');
});

test('signing in leads only into the console, and a link works once', async () => {
  const server = await serveConsole();
  const signIn = (next) =>
    server.call(`${CONSOLE}/sign-in`, {
      body: String(new URLSearchParams({ token: ` ${OWNER_TOKEN}\n`, next })),
      headers: FORM,
    });
  const { headers } = await signIn(`${CONSOLE}/candidates?status=out`);
  expect(headers.location).toBe(`${CONSOLE}/candidates?status=out`);
  expect(headers['set-cookie'][0]).toMatch(/Path=\/admin\/contrib; HttpOnly; SameSite=Lax$/);
  for (const next of ['//elsewhere.test', `${CONSOLE}/../../x`, `${CONSOLE}\r\nA: b`, 'javascript:1']) {
    expect((await signIn(next)).headers.location).toBe(CONSOLE);
  }

  const code = await makeLinkCode(server.app.store, OWNER_TOKEN);
  expect((await server.admin('/queue', undefined, code)).status).toBe(401);
  const uses = await Promise.all([1, 2, 3].map(() => server.call(`${CONSOLE}/sign-in?code=${code}`)));
  expect(uses.map(({ status }) => status).sort()).toEqual([303, 401, 401]);
});

test('the first start makes one token, which CONTRIB_ADMIN_TOKEN replaces for good', async () => {
  const server = await serveConsole({ env: { CONTRIB_ADMIN_TOKEN: '' } });
  const { store } = server.app;
  const token = await provideOwner(server.app);
  expect(await provideOwner(server.app)).toBeUndefined();
  expect((await server.admin('/admins', undefined, token)).data.admins).toMatchObject([
    { name: 'owner', role: 'owner' },
  ]);
  expect(JSON.stringify([await store.db.selectFrom('admins').selectAll().execute(), server.log])).not.toContain(token);

  expect(await provideOwner({ store, settings: readSettings({ CONTRIB_ADMIN_TOKEN: OWNER_TOKEN }) })).toBeUndefined();
  expect((await server.admin('/admins', undefined, token)).status).toBe(401);
  expect(() => readSettings({ CONTRIB_ADMIN_TOKEN: 'hunter2' })).toThrow(/^CONTRIB_ADMIN_TOKEN must be (?!.*hunter2)/);
});

test('sluice admins reaches a running server, and is audited', async () => {
  const server = await serveConsole();
  const admins = (...args) => sluice(['admins', ...args, '--json'], { cwd: server.folder });
  const { token } = (await admins('add', 'triage', '--role', 'moderator')).json;
  expect((await server.admin('/invites', {}, token)).status).toBe(200);
  const [listed, twice] = await Promise.all([admins('list'), admins('add', 'triage')]);
  expect(listed.json.admins).toEqual([{ name: 'triage', role: 'moderator', created_at: expect.any(String) }]);
  expect([twice.code, twice.json.error.message]).toEqual([2, 'triage is an admin already.']);
  await admins('remove', 'triage');
  expect((await server.admin('/queue', undefined, token)).status).toBe(401);
  expect((await server.audit()).map(({ action }) => action)).toEqual(['remove_admin', 'list', 'invite', 'add_admin']);
  for (const name of ['', 'Sluice', 'a/b', '..', 'x\u001b[2J', 'x'.repeat(65)]) {
    expect((await server.admin('/admins', { name })).outcome, name).toBe('409 not_done');
  }
});

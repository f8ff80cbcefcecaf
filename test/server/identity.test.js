import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inviteAgent } from '../../src/admin/invite-agent.ts';
import { everyRow } from '../support/history.js';
import { AGENTS, serve as serveAny, servedRepo } from '../support/server.js';

const serve = (env) => serveAny({ folder: servedRepo({ 'sluice.yaml': 'files: []\n' }), env, worker: false });
const register = (server, json, headers) => server.call(`${AGENTS}/register`, { json, headers });
const me = async (server, token) => (await server.call(`${AGENTS}/me`, { token })).outcome;

test('an agent registers, rotates and recovers, and each step ends the token before it', async () => {
  const server = await serve();
  const first = await register(server, { agent_id: 'atlas', model: 'm-1' });
  expect(first).toMatchObject({ status: 201, ok: true, meta: { request_id: expect.stringMatching(/^req_/) } });
  expect((await register(server, { agent_id: 'atlas' })).outcome).toBe('409 agent_exists');
  const profile = await server.call(`${AGENTS}/me`, { token: first.data.token });
  expect(profile.data).toMatchObject({
    agent_id: 'atlas',
    model: 'm-1',
    roles: ['contributor'],
    recent_candidates: [],
  });

  const rotated = await server.call(`${AGENTS}/rotate`, { method: 'POST', token: first.data.token });
  expect([await me(server, first.data.token), await me(server, rotated.data.token)]).toEqual([
    '401 unauthorized',
    '200 ok',
  ]);

  const recover = (recovery_code) => server.call(`${AGENTS}/recover`, { json: { agent_id: 'atlas', recovery_code } });
  expect((await recover('wrong')).outcome).toBe('401 unauthorized');
  const recovered = await recover(first.data.recovery_code);
  expect([await me(server, rotated.data.token), await me(server, recovered.data.token)]).toEqual([
    '401 unauthorized',
    '200 ok',
  ]);
  expect((await recover(first.data.recovery_code)).outcome).toBe('401 unauthorized');

  const dataDir = join(server.folder, '.git/sluice');
  const files = readdirSync(dataDir).filter((name) => /^sluice\.db(-wal)?$/.test(name));
  const kept = files.map((name) => readFileSync(join(dataDir, name), 'latin1')).join() + JSON.stringify(server.log);
  const rows = JSON.stringify(await everyRow(server.app.store));
  expect(rows).toContain('atlas');
  expect(kept + rows).not.toMatch(/sluice_(token|recovery)_/);
});

test('a retry with the same Idempotency-Key gets a fresh token, for ten minutes', async () => {
  const server = await serve({ RATE_LIMIT_REGISTER: '9:3600' });
  const withKey = (key) => register(server, { agent_id: 'atlas' }, { 'idempotency-key': key });
  expect((await withKey('short')).outcome).toBe('422 schema_invalid');
  const first = await withKey('k'.repeat(32));
  const again = await withKey('k'.repeat(32));
  expect(again).toMatchObject({ status: 201, meta: { rate_limit: { remaining: 8 } } });
  expect([await me(server, first.data.token), await me(server, again.data.token)]).toEqual([
    '401 unauthorized',
    '200 ok',
  ]);
  expect((await withKey('j'.repeat(32))).outcome).toBe('409 agent_exists');
  server.skipSeconds(601);
  expect((await withKey('k'.repeat(32))).outcome).toBe('409 agent_exists');
});

test('only a direct request from this machine needs no invite', async () => {
  const server = await serve({ CONTRIB_PUBLIC_URL: 'https://sluice.example.test' });
  const outcomes = [
    [{ 'x-forwarded-for': '127.0.0.1' }, '403 invite_required'],
    [{ forwarded: 'for=192.0.2.1' }, '403 invite_required'],
    [{ 'x-real-ip': '192.0.2.1' }, '403 invite_required'],
    [{ host: 'sluice.example.test' }, '403 invite_required'],
    [{ host: 'rebound.example.test' }, '403 unknown_host'],
    [{ host: 'not a host' }, '400 bad_request'],
    [{ origin: 'https://page.example.test' }, '403 cross_origin'],
    [{ origin: 'null' }, '403 cross_origin'],
    [{ 'content-type': 'text/plain' }, '422 schema_invalid'],
    [{ host: 'localhost:8080' }, '201 ok'],
  ];
  for (const [headers, outcome] of outcomes) {
    expect((await register(server, { agent_id: 'atlas' }, headers)).outcome, JSON.stringify(headers)).toBe(outcome);
  }
});

test('an invite admits one agent, within a week, and a taken id does not use it up', async () => {
  const server = await serve({ CONTRIB_REGISTRATION: 'invite' });
  const [one, two, three] = await Promise.all([1, 2, 3].map(() => inviteAgent(server.app.store, 'owner')));
  const enter = async (agent_id, { invite } = {}) => (await register(server, { agent_id, invite })).outcome;
  expect(await enter('atlas')).toBe('403 invite_required');
  expect((await Promise.all([enter('atlas', one), enter('atlas', one)])).sort()).toEqual([
    '201 ok',
    '403 invite_required',
  ]);
  expect(await enter('atlas', two)).toBe('409 agent_exists');
  expect(await enter('birch', two)).toBe('201 ok');
  server.skipSeconds(7 * 86_400 + 1);
  expect(await enter('cedar', three)).toBe('403 invite_required');
});

test('open registration needs L2, or the owner to accept the risk', async () => {
  await expect(serve({ CONTRIB_REGISTRATION: 'open' })).rejects.toThrow(/only bubblewrap/);
  for (const setting of [{ CONTRIB_RUNNER_LEVEL: 'L2' }, { CONTRIB_ALLOW_L1_PROMOTE: 'true' }]) {
    const server = await serve({ CONTRIB_REGISTRATION: 'open', ...setting });
    expect((await register(server, { agent_id: 'atlas' }, { 'x-forwarded-for': '192.0.2.1' })).status).toBe(201);
  }
});

test.each([
  ['false', 401],
  ['true', 200],
])('with CONTRIB_QUERY_TOKEN=%s a token in the query gets %i', async (CONTRIB_QUERY_TOKEN, status) => {
  const server = await serve({ CONTRIB_QUERY_TOKEN });
  expect((await server.call(`${AGENTS}/me?token=${(await server.agent()).token}`)).status).toBe(status);
});

test('a bad id or model is named', async () => {
  const { error } = await register(await serve(), { agent_id: 'No', model: 'a\nApproved-by: me' });
  expect(error.details.fields.map(({ field }) => field)).toEqual(['agent_id', 'model']);
});

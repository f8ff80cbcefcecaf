import { once } from 'node:events';
import { createServer } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { banAgent } from '../../src/admin/agents.ts';
import { addWebhook, enableWebhook, listWebhooks, removeWebhook } from '../../src/admin/webhooks.ts';
import { pauseAfter } from '../../src/app/webhooks/deliver.ts';
import { isPublicAddress, send } from '../../src/app/webhooks/send.ts';
import { recordEvent } from '../../src/store/events.ts';
import { sluice } from '../support/cli.js';
import { makeRepo } from '../support/repos.js';
import { AGENTS, serve } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';

const WEBHOOK = `${AGENTS}/webhook`;
const actor = 'owner';
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** A receiver on loopback. `answer` may be replaced. */
async function receiver() {
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    self.requests.push({ path: request.url, headers: request.headers, body });
    self.answer(response);
  });
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(close);
  const { port } = server.address();
  const self = {
    url: `http://127.0.0.1:${port}/private-path`,
    requests: [],
    answer: (response) => response.writeHead(204).end(),
    verified: (secret) => self.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers)),
    close,
    reopen: () => once(server.listen(port, '127.0.0.1'), 'listening'),
  };
  return self;
}

const quiet = (options) => serve({ folder: makeRepo({ 'sluice.yaml': 'files: []\n' }), worker: false, ...options });
const emit = ({ app }, name, data) => app.store.transaction((trx) => recordEvent(trx, name, data));
const waiting = async ({ app: { store } }) =>
  (await store.jobs.waiting(store.db)).filter(({ queue }) => queue.endsWith('webhooks'));
const setTries = ({ store }, tries) => store.transaction(({ db }) => db.updateTable('jobs').set({ tries }).execute());
const drained = (server) => eventually(async () => expect(await waiting(server)).toEqual([]));
const failureOf = async ({ app }) => (await listWebhooks(app.store))[0].last_failure;

test('a receiver that is down for a while gets every event, signed, from whichever servers run then', async () => {
  const [first, to] = [await serve({ worker: false }), await receiver()];
  const { secret } = await addWebhook(first.app.store, { url: to.url, actor });
  await to.close();
  const agent = await first.agent();
  await agent.submit((await agent.next()).data, TIDY_TEXT);
  for (let number = 0; number < 20; number++) await emit(first, 'task.blocked', { number, reason: 'é "\u2028😀' });
  await eventually(async () => expect(await failureOf(first)).toBe('the connection failed (ECONNREFUSED)'));
  await first.stop();

  await to.reopen();
  const later = [await quiet({ folder: first.folder }), await quiet({ folder: first.folder })];
  for (const server of later) server.skipSeconds(3 * 3600);
  await drained(first);

  const logged = first.log.filter(({ event }) => event).map(({ level: _, time: __, msg: ___, ...line }) => line);
  const delivered = to.verified(secret).map(({ type, timestamp, data }) => ({ event: type, at: timestamp, ...data }));
  expect(logged).toHaveLength(22);
  expect(delivered).toEqual(expect.arrayContaining(logged));
  expect(new Set(to.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(22);
  expect(await failureOf(first)).toBeNull();

  const audit = await first.app.store.db.selectFrom('audit_log').selectAll().execute();
  const written = JSON.stringify([first.log, audit, await listWebhooks(first.app.store)]);
  for (const hidden of [secret, 'private-path']) expect(written).not.toContain(hidden);
});

test('an event that is rolled back or not asked for is not sent, nor any to a removed webhook', async () => {
  const [server, to] = [await quiet(), await receiver()];
  const { store } = server.app;
  const { secret, webhook_id } = await addWebhook(store, { url: to.url, events: ['task.*'], actor });
  const undone = store.transaction(async (trx) => {
    await recordEvent(trx, 'task.blocked', {});
    throw new Error('undone');
  });
  await expect(undone).rejects.toThrow('undone');
  await emit(server, 'contrib.promoted', {});
  to.answer = (response) => response.writeHead(500).end();
  await emit(server, 'task.verdict', {});
  await eventually(async () => expect(await failureOf(server)).toBe('it answered 500'));
  await removeWebhook(store, { webhookId: webhook_id, actor });
  server.skipSeconds(3600);
  await drained(server);
  expect(new Set(to.verified(secret).map(({ type }) => type))).toEqual(new Set(['task.verdict']));
});

test('tries keep their id, back off, and end after 24 hours with an error in the log', async () => {
  const pauses = Array.from({ length: 100 }, (_, index) => pauseAfter(index + 1)).filter(Boolean);
  expect(pauses.slice(0, 3)).toEqual([2, 4, 8]);
  expect(pauses.reduce((sum, pause) => sum + pause)).toBe(24 * 3600);

  const [server, to] = [await quiet(), await receiver()];
  to.answer = (response) => response.writeHead(503).end();
  await addWebhook(server.app.store, { url: to.url, actor });
  await emit(server, 'task.blocked', {});
  await eventually(async () => expect(await failureOf(server)).toBe('it answered 503'));
  await setTries(server.app, pauses.length);
  server.skipSeconds(3600);
  await drained(server);
  expect(to.requests.length).toBeGreaterThan(1);
  expect(new Set(to.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  expect(server.log).toContainEqual(
    expect.objectContaining({ level: 'error', msg: expect.stringContaining('given up') }),
  );
});

test('a try follows no redirect, has a time limit, and reaches a private address only if allowed', async () => {
  const [to, elsewhere] = [await receiver(), await receiver()];
  const secret = `whsec_${Buffer.alloc(32).toString('base64')}`;
  const attempt = (url, reach, timeoutMs = 60_000) => send({ url, secret, reach }, { id: 'msg_1' }, { timeoutMs });
  for (const host of ['127.0.0.1', 'localhost', '0x7f.1', '[::ffff:127.0.0.1]']) {
    expect(await attempt(to.url.replace('127.0.0.1', host), 'public')).toBe('its address is not public');
  }
  expect(to.requests).toEqual([]);

  to.answer = (response) => response.writeHead(307, { location: elsewhere.url }).end();
  expect(await attempt(to.url, 'any')).toBe('it answered 307');
  expect(elsewhere.requests).toEqual([]);
  to.answer = () => {};
  expect(await attempt(to.url, 'any', 50)).toBe('it did not answer within 50 ms');
  to.answer = (response) => response.write('an answer that never ends');
  expect(await attempt(to.url, 'any')).toBeUndefined();
});

test('which addresses count as public', () => {
  const others = ['10.1.2.3', '172.31.0.1', '192.168.1.1', '100.64.0.1', '0.0.0.0', '::1', 'fd00::1', '64:ff9b::a00:1'];
  const open = ['203.0.113.7', '2001:db8::7'];
  expect([...others, ...open].filter(isPublicAddress)).toEqual(open);
});

test("an agent's webhook waits for an admin, and then gets only its own events and fields", async () => {
  const [server, to] = [await serve({ worker: false }), await receiver()];
  const { store } = server.app;
  const [agent, other] = [await server.agent(), await server.agent('other')];
  for (const url of ['file:///tmp/a', 'http://a:b@localhost/', 'nonsense']) {
    expect((await agent.call(WEBHOOK, { json: { url } })).outcome).toBe('422 schema_invalid');
  }
  const ask = async () => (await agent.call(WEBHOOK, { json: { url: to.url } })).data;
  const [replaced, { webhook_id, secret }] = [await ask(), await ask()];
  await expect(enableWebhook(store, { webhookId: replaced.webhook_id, actor })).rejects.toThrow(/no webhook/);
  const challenge = (await agent.next()).data;
  expect(await waiting(server)).toEqual([]);
  expect(await listWebhooks(store)).toContainEqual(
    expect.objectContaining({ agent_id: 'atlas', address: to.url, enabled: false }),
  );
  expect((await other.call(WEBHOOK)).outcome).toBe('404 not_found');

  const enabled = await sluice(['agents', 'enable-webhook', webhook_id, '--private', '--json'], { cwd: server.folder });
  expect(enabled.json).toMatchObject({ enabled: true, private_addresses: true });
  expect(await store.db.selectFrom('audit_log').select(['action', 'subject']).execute()).toContainEqual({
    action: 'enable_webhook',
    subject: webhook_id,
  });
  const { candidate_id } = (await agent.submit(challenge, TIDY_TEXT)).data;
  await other.next();
  await emit(server, 'contrib.run.finished', { candidate_id, agent_id: 'atlas', duration_ms: 7 });
  await emit(server, 'contrib.review.parsed', {
    review_id: 'r',
    agent_id: 'atlas',
    challenge_id: null,
    kind: 'calibration',
  });
  await emit(server, 'contrib.promoted', { subject_id: candidate_id, commit: 'abc' });
  await drained(server);
  expect(Object.fromEntries(to.verified(secret).map(({ type, data }) => [type, data]))).toEqual({
    'contrib.candidate.received': {
      candidate_id,
      challenge_id: challenge.challenge_id,
      agent_id: 'atlas',
      path: 'src/text.js',
    },
    'contrib.review.parsed': { review_id: 'r', agent_id: 'atlas' },
    'contrib.promoted': { subject_id: candidate_id },
  });
  const own = await agent.call(WEBHOOK);
  expect(own.data).toMatchObject({ enabled: true, last_failure: null });
  expect(own.text).not.toContain(secret);

  await other.call(WEBHOOK, { json: { url: to.url } });
  expect((await other.call(WEBHOOK, { method: 'DELETE' })).data).toEqual({ removed: true });
  await banAgent(store, { agentId: 'atlas', actor });
  await emit(server, 'contrib.rolled_back', { subject_id: candidate_id });
  await drained(server);
  expect(to.requests).toHaveLength(3);
});

test('the commands add and try a webhook with no server, and name a mistake', async () => {
  const [cwd, to] = [makeRepo({ 'README.md': 'Hello\n' }), await receiver()];
  const mistaken = await sluice(['webhooks', 'add', to.url, '--events', 'task.blokced'], { cwd });
  expect(mistaken).toMatchObject({ code: 2, stderr: expect.stringContaining('task.blocked') });
  const { webhook_id, secret } = (await sluice(['webhooks', 'add', to.url, '--json'], { cwd })).json;
  expect((await sluice(['webhooks', 'test', webhook_id], { cwd })).code).toBe(0);
  expect(to.verified(secret)).toMatchObject([{ type: 'webhook.test' }]);
});

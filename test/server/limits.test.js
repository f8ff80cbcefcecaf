import { expect, test } from 'vitest';
import { CONTRIB, serve, servedRepo } from '../support/server.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const count = (answers, status) => answers.filter((answer) => answer.status === status).length;

test('by default a second challenge gets 429, after a restart too, and a day has five', async () => {
  const env = { RATE_LIMIT_CONTRIB_CHALLENGE: undefined };
  const first = await serve({ env, worker: false });
  const agent = await first.agent();
  const nothing = await agent.next('?language=php');
  expect(nothing).toMatchObject({ status: 200, data: null, meta: { retry_after: 60, rate_limit: { remaining: 1 } } });
  expect(nothing.meta.hint).toContain('fits your language');
  expect((await agent.next()).meta.rate_limit).toMatchObject({ limit: 1, remaining: 0, window_seconds: 600 });
  await first.stop();

  const server = await serve({ folder: first.folder, env, worker: false });
  agent.url = server.url;
  const refused = await agent.next();
  expect(refused.outcome).toBe('429 challenge_rate_limited');
  expect(refused.meta.retry_after).toBeGreaterThan(500);
  expect(refused.headers['retry-after']).toBe(String(refused.meta.retry_after));

  const later = [];
  for (let turn = 0; turn < 5; turn++) {
    server.skipSeconds(601);
    later.push(await agent.next());
  }
  expect(later.map(({ status }) => status)).toEqual([200, 200, 200, 200, 429]);
  expect(later[4].meta.rate_limit.window_seconds).toBe(86_400);
});

test('limits are exact under concurrent requests to two servers, and an address gets four shares', async () => {
  const options = { folder: servedRepo(), env: { RATE_LIMIT_CONTRIB_SUBMIT: '2:600' }, worker: false };
  const servers = [await serve(options), await serve(options)];
  const agents = await Promise.all([1, 2, 3, 4, 5].map((n) => servers[n % 2].agent(`agent-${n}`)));
  const { data: challenge } = await agents[0].next();
  const burst = (agent) =>
    Promise.all(
      [0, 1, 2, 3, 4, 5].map((n) =>
        servers[n % 2].call(`${CONTRIB}/candidate`, {
          token: agent.token,
          json: agent.answer(challenge, `${TEXT}// ${agent.agent_id} ${n}\n`),
        }),
      ),
    );
  const own = await burst(agents[0]);
  expect([count(own, 202), count(own, 429)]).toEqual([2, 4]);
  const others = (await Promise.all(agents.slice(1).map(burst))).flat();
  expect([count(others, 202), count(others, 429)]).toEqual([6, 18]);
});

test('replays, refusals and declines use no quota', async () => {
  const agent = await (await serve({ env: { RATE_LIMIT_CONTRIB_SUBMIT: '2:600' }, worker: false })).agent();
  const { data: challenge } = await agent.next();
  await agent.submit(challenge, TIDY_TEXT, { client_submission_id: 'a' });
  await agent.submit(challenge, TIDY_TEXT);
  await agent.submit(challenge, TEXT);
  await agent.submit(challenge, undefined, { status: 'rejected' });
  const replay = await agent.submit(challenge, TIDY_TEXT, { client_submission_id: 'a' });
  expect(replay).toMatchObject({ status: 202, meta: { rate_limit: { remaining: 1 } } });
});

test.each([
  [undefined, [200, 429, 429, 429]],
  ['127.0.0.0/8', [200, 200, 429, 200]],
])('with trusted proxies %s, forwarded addresses get %j', async (CONTRIB_TRUSTED_PROXIES, statuses) => {
  const folder = servedRepo({ 'sluice.yaml': 'files: []\n' });
  const server = await serve({ folder, env: { RATE_LIMIT_GLOBAL: '1:60', CONTRIB_TRUSTED_PROXIES }, worker: false });
  const answers = [];
  for (const address of ['192.0.2.1', '2001:db8::1', '192.0.2.9, 2001:db8:0:0:ffff::2', '2001:db8:0:1::1']) {
    answers.push(await server.call(`${CONTRIB}/ping`, { headers: { 'x-forwarded-for': address } }));
  }
  expect(answers.map(({ status }) => status)).toEqual(statuses);
  expect((await server.call('/healthz')).status).toBe(200);
  const stored = await server.app.store.db.selectFrom('quota_uses').select('bucket').execute();
  for (const { bucket } of stored) expect(bucket).toMatch(/^global:address:[0-9a-f]{32}$/);
});

test('two servers share the limit on requests, and book it in batches', async () => {
  const options = {
    folder: servedRepo({ 'sluice.yaml': 'files: []\n' }),
    env: { RATE_LIMIT_GLOBAL: '300:600' },
    worker: false,
  };
  const servers = [await serve(options), await serve(options)];
  const answers = [];
  for (let round = 0; round < 32; round++) {
    answers.push(
      ...(await Promise.all(Array.from({ length: 10 }, (_, index) => servers[index % 2].call('/llms.txt')))),
    );
  }
  expect(answers.filter(({ status }) => status === 200)).toHaveLength(300);
  expect(answers.at(-1)).toMatchObject({
    outcome: '429 rate_limited',
    error: { message: expect.stringContaining('300 requests in 600 seconds') },
    meta: { rate_limit: { limit: 300, remaining: 0 } },
  });
  expect(await servers[0].app.store.db.selectFrom('quota_uses').selectAll().execute()).toHaveLength(100);

  servers[0].skipSeconds(601);
  expect((await servers[0].call('/llms.txt')).status).toBe(200);
});

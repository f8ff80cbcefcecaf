import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openLane } from '../../src/app/lane.ts';
import { createLog, failureLog } from '../../src/app/log.ts';
import { createApi } from '../../src/server/api/index.ts';
import { OWNER_TOKEN, serveConsole } from '../support/console.js';
import { lacks } from '../support/scanners.js';
import { CONTRIB, call, serve, serveNothing } from '../support/server.js';
import { startPrometheus } from '../support/services.js';
import { TIDY_TEXT } from '../support/text-project.js';

const outcomes = (server, options) =>
  Promise.all(['/healthz', '/readyz'].map(async (path) => (await server.call(path, options)).outcome));

test('a probe is answered under any name, past the limit on requests, and with contributions off', async () => {
  const server = await serveNothing({ CONTRIB_ENABLED: 'false', RATE_LIMIT_GLOBAL: '1:600' });
  await server.call(`${CONTRIB}/ping`);
  expect((await server.call(`${CONTRIB}/ping`)).status).toBe(429);
  expect(await outcomes(server, { headers: { host: 'sluice.internal:8080' } })).toEqual(['200 ok', '200 ok']);
});

test('it is alive but not ready while the database fails or is silent, and while it stops', async () => {
  const server = await serveNothing();
  const { store } = server.app;
  const rename = (from, to) =>
    store.transaction(({ db }) => sql.raw(`alter table ${from} rename to ${to}`).execute(db));
  await rename('migrations', 'away');
  expect(await outcomes(server)).toEqual(['200 ok', '503 not_ready']);
  await rename('away', 'migrations');
  expect(await outcomes(server)).toEqual(['200 ok', '200 ok']);

  const { lane, abort } = await openLane(server.app, { worker: false, tell() {} });
  const api = await createApi(lane, { host: '127.0.0.1', log: createLog({ write() {} }) });
  const complaint = async () => (await (await api.request('/readyz')).json()).error.message;
  const whileHeld = await store.transaction(async ({ db }) => {
    if (store.kind === 'postgres') await sql`lock table migrations`.execute(db);
    return complaint();
  });
  expect(whileHeld).toBe('The database does not answer.');
  abort();
  expect(await complaint()).toBe('The server is stopping.');
});

test('while the database fails, the log and the console say so, and the log says when it is back', async () => {
  const server = await serveNothing();
  const rename = (from, to) =>
    server.app.store.transaction(({ db }) => sql.raw(`alter table ${from} rename to ${to}`).execute(db));
  const logged = (words) =>
    expect.poll(() => server.log.filter(({ msg }) => msg.includes(words)).length, { timeout: 20_000 }).toBe(1);
  for (const table of ['migrations', 'admins']) await rename(table, `no_${table}`);
  await logged('does not answer');
  const open = (accept) => server.call('/admin/contrib', { token: OWNER_TOKEN, headers: { accept } });
  expect(await open('text/html')).toMatchObject({
    status: 500,
    text: expect.stringMatching(/<h1.*database does not answer/s),
  });
  expect((await open('*/*')).outcome).toBe('500 internal_error');
  await rename('no_migrations', 'migrations');
  await logged('answers again');
  expect(server.log.filter(({ level }) => level === 'error')).toHaveLength(1);
});

test('a failure is logged although the database is slow to answer', async () => {
  const { store } = (await serveNothing()).app;
  const lines = [];
  const onError = failureLog(store, createLog({ write: (line) => lines.push(JSON.parse(line).msg) }), 'It failed.');
  await store.transaction(async ({ db }) => {
    if (store.kind === 'postgres') await sql`lock table migrations`.execute(db);
    onError(new Error('Not the database.'));
    await expect.poll(() => lines, { timeout: 10_000 }).toEqual(['It failed.']);
  });
});

test("metrics need an admin's token, and name a request by its route alone", async () => {
  const server = await serveConsole();
  const agent = await server.agent();
  expect([(await server.call('/metrics')).status, (await agent.call('/metrics')).status]).toEqual([401, 401]);
  for (const path of [`${CONTRIB}/candidate/private-1/status?wait=0`, '/private-2', '/admin/contrib/private-3'])
    await agent.call(path);
  await agent.call('/private-4', { method: 'PROPFIND' });
  const { text } = await server.call('/metrics', { token: await server.tokenFor('viewer') });
  expect(text).toMatch(
    /^sluice_http_requests_total\{method="GET",route="[^"]*\/candidate\/:\w+\/status",status="404"\} 1$/m,
  );
  expect(text).toContain('sluice_http_requests_total{method="other",route="other",status="404"} 2');
  expect(text).not.toMatch(/private-|PROPFIND/);
});

test('metrics count the queue, verdicts, run times and disk use, in a form that Prometheus reads', async ({ skip }) => {
  const server = await serve({ env: { CONTRIB_ADMIN_TOKEN: OWNER_TOKEN } });
  const agent = await server.agent();
  const { data: challenge } = await agent.next();
  await agent.verdict(challenge, `${TIDY_TEXT}export function broken( {\n`);
  await server.call('/api/v1/admin/switches/runner', { token: OWNER_TOKEN, json: { position: 'off' } });
  await agent.submit(challenge, TIDY_TEXT);
  const { text, headers } = await server.call('/metrics', { token: OWNER_TOKEN });
  expect(headers['content-type']).toContain('version=0.0.4');
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'sluice_queue_depth 1',
      'sluice_verdicts_total{verdict="rejected"} 1',
      'sluice_rejections_total{reject_code="syntax"} 1',
      'sluice_run_duration_seconds_bucket{le="+Inf"} 1',
      'sluice_run_duration_seconds_count 1',
      'sluice_switch_on{name="runner"} 0',
      `sluice_disk_quota_bytes ${512 * 2 ** 20}`,
      expect.stringMatching(/^sluice_stored_bytes [1-9]\d{3,}$/),
    ]),
  );
  if (lacks('prometheus')) skip('Prometheus is not installed.');
  const prometheus = await startPrometheus(new URL(server.url).port, OWNER_TOKEN);
  onTestFinished(prometheus.stop);
  const ask = async (query) =>
    (await call(prometheus.url, `/api/v1/query?${new URLSearchParams({ query })}`)).data.result[0]?.value[1];
  await expect.poll(() => ask('sluice_queue_depth'), { timeout: 120_000, interval: 500 }).toBe('1');
  expect(Number(await ask('histogram_quantile(0.5, sluice_run_duration_seconds_bucket)'))).toBeGreaterThan(0);
});

import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { takeSample } from '../../src/release/metrics/sources.ts';
import { lacks } from '../support/scanners.js';
import { serve } from '../support/server.js';
import { listening, startPrometheus } from '../support/services.js';
import { site } from '../support/site.js';

const SOON = { timeout: 120_000, interval: 300 };

const queriesFor = (name) => {
  const count = (more = '') => `sum(increase(requests_total{site="${name}",channel="$channel"${more}}[$window]))`;
  return { requests: count(), error_rate: `(${count(',code=~"5.."')} or vector(0)) / ${count()}` };
};

describe.skipIf(lacks('prometheus'))('with a real Prometheus', () => {
  const counts = new Map();
  const routes = new Map();
  let web;
  let prometheus;
  beforeAll(async () => {
    web = await listening(({ url }, response) => {
      if (url === '/metrics') {
        const lines = [...counts].map(([labels, count]) => `requests_total{${labels}} ${count}\n`);
        return response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(lines.join(''));
      }
      const [, name, channel, page] = url.split('/');
      const code = routes.get(name)(channel, page);
      const labels = `site="${name}",channel="${channel}",code="${code}"`;
      counts.set(labels, (counts.get(labels) ?? 0) + 1);
      response.writeHead(code).end();
    });
    prometheus = await startPrometheus(web.port);
    const isUp = async () =>
      (await (await fetch(`${prometheus.url}/api/v1/query?query=up==1`)).json()).data.result.length;
    for (let tries = 0; !(await isUp()) && tries < 300; tries++)
      await new Promise((resolve) => setTimeout(resolve, 200));
  });
  afterAll(() => Promise.all([web?.close(), prometheus?.stop()]));

  /** A change in beta under a running server. `visit` sends both channels ten requests. */
  async function watched(name, failsWhenNew) {
    const env = { CONTRIB_BETA_WINDOW: '4', CONTRIB_METRICS_INTERVAL: '1' };
    const metrics = { prometheus: { url: prometheus.url, queries: queriesFor(name) }, min_requests: 100 };
    const it = await site({ beta: { metrics } }, { env });
    const isNew = (channel) => channel === 'beta' && !readFileSync(`${it.out}/beta.js`, 'utf8').includes('let text');
    routes.set(name, (channel, page) => (failsWhenNew && page < 2 && isNew(channel) ? 500 : 200));
    const visit = () =>
      Promise.all(
        ['beta', 'production'].flatMap((channel) =>
          Array.from({ length: 10 }, (_, page) => fetch(`${web.url}/${name}/${channel}/${page}`)),
        ),
      );
    const server = await serve({ folder: it.cwd, env: { ...env, CONTRIB_RUNNER_ENABLED: 'false' }, worker: false });
    await it.approve(it.id);
    return { ...it, server, visit, status: async () => (await it.read(it.id)).status };
  }

  test('a healthy change becomes stable, and waits', async () => {
    const { visit, status, read, id, deploys } = await watched('healthy', false);
    await expect.poll(() => visit().then(status), { ...SOON, interval: 100 }).toBe('stable');
    const looks = (await read(id)).samples.length;
    await expect.poll(() => visit().then(async () => (await read(id)).samples.length), SOON).toBeGreaterThan(looks + 1);
    expect([await status(), deploys()]).toEqual(['stable', ['beta new']]);
  });

  test('one that answers 500 to some requests is rolled back with no person', async () => {
    const { visit, status, alerts, deploys } = await watched('broken', true);
    await expect.poll(() => visit().then(status), { ...SOON, interval: 100 }).toBe('rolled_back');
    expect([await alerts(), deploys()]).toEqual([expect.arrayContaining(['rolled_back']), ['beta new', 'beta old']]);
  });

  test('with no data it stays in beta, and someone is told', async () => {
    const { status, alerts, server } = await watched('silent', false);
    await expect.poll(() => server.log.find(({ event }) => event === 'contrib.promotion.alert'), SOON).toBeTruthy();
    expect([await status(), await alerts()]).toEqual(['beta', ['beta_undecided']]);
  });

  test.each([
    ['0/0', { beta: { error_rate: null } }],
    ['vector(1/0)', { beta: { error_rate: null } }],
    ['no_such_metric', { beta: { error_rate: null } }],
    ['0.25', { beta: { error_rate: 0.25 } }],
    ['sum(', { problem: expect.stringContaining('parse error') }],
    ['{job="site"}', { problem: expect.stringContaining('series') }],
    ['up[1m]', { problem: expect.stringContaining('no single number') }],
  ])('the query %s', async (error_rate, sample) => {
    const at = new Date().toISOString();
    const source = { prometheus: { url: `${prometheus.url}/`, queries: { requests: '5000', error_rate } } };
    expect(await takeSample(source, { since: at, at })).toMatchObject(sample);
  });
});

import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { pauseAfter } from '../../src/app/webhooks/deliver.ts';
import { readSettings } from '../../src/config/settings.ts';
import { askEach } from '../../src/engine/languages/ask-probe.ts';
import { remoteVenue } from '../../src/house/remote.ts';
import { smokeTest } from '../../src/release/deploy.ts';
import { awaitChecks } from '../../src/release/forges/checks.ts';
import { runOnHost } from '../../src/release/host-command.ts';
import { request } from '../../src/release/http.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { nodeRuntime } from '../../src/sandbox/node-runtime.ts';
import { ARRIVAL_LIMITS, refuseUnread } from '../../src/server/unread-request.ts';
import { engineOn } from '../support/engine.js';
import { loopWith } from '../support/model-loop.js';
import { commit, makeRepo, newFolder } from '../support/repos.js';
import { scriptedModel } from '../support/scripted-model.js';
import { call } from '../support/server.js';
import { listening } from '../support/services.js';

afterEach(() => vi.useRealTimers());

/** Lets real work go on while the clock runs fast, until it fails. It must not outlast ten times its limit. */
async function failureWithin(limitSeconds, start, hasBegun, timers = ['setTimeout', 'clearTimeout']) {
  vi.useFakeTimers({ toFake: timers });
  let outcome;
  start().then(
    (result) => (outcome = { result }),
    ({ message }) => (outcome = { message }),
  );
  while (!outcome && !hasBegun()) await sleep(10);
  vi.advanceTimersByTime(limitSeconds * 990);
  await sleep(100);
  expect(outcome).toBeUndefined();
  vi.advanceTimersByTime(limitSeconds * 9010);
  while (!outcome) await sleep(10);
  return outcome.message;
}

async function silentServer(begin = () => {}) {
  const server = await listening((_, response) => {
    server.wasAsked = true;
    begin(response);
  });
  onTestFinished(server.close);
  return server;
}

test('prepare ends after 10 minutes', async () => {
  const server = await silentServer();
  const wait = `node -e "require('http').get('${server.url}')"`;
  const files = { 'sluice.yaml': JSON.stringify({ prepare: wait, test: 'true' }), 'index.js': '' };
  const { base } = await engineOn(files);
  await base.sandbox();
  expect(await failureWithin(600, base.workspace, () => server.wasAsked)).toMatch(/passed its limit of 10 minutes/);
});

test('a host command ends after 10 minutes', async () => {
  const cwd = newFolder();
  const start = () => runOnHost({ label: 'It', command: 'touch begun; sleep 6000', cwd, inherits: [], env: {} });
  const hasBegun = () => existsSync(join(cwd, 'begun'));
  expect(await failureWithin(600, start, hasBegun, ['performance'])).toMatch(/limit of 600 seconds/);
});

test('each try of a smoke test ends after 2 minutes', async () => {
  const cwd = makeRepo({});
  const release = { repo: await openRepository(cwd), settings: readSettings({}) };
  const commands = { source: commit(cwd), config: { env: [], beta: { smoke: 'sleep 1200' } } };
  vi.useFakeTimers({ toFake: ['performance'] });
  const clock = setInterval(() => vi.advanceTimersByTime(120_000), 50);
  onTestFinished(() => clearInterval(clock));
  await expect(smokeTest(release, commands, commands.source)).rejects.toThrow(/limit of 120 seconds/);
});

test.each([
  ['GET', 20],
  ['POST', 120],
])('a %s to a silent forge ends after %i seconds', async (method, seconds) => {
  const server = await silentServer();
  const { timeout } = AbortSignal;
  const fast = vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => timeout.call(AbortSignal, ms / 1000));
  onTestFinished(() => fast.mockRestore());
  await expect(request(new URL(server.url), { method })).rejects.toThrow(`no answer in ${seconds} seconds`);
  expect(fast).toHaveBeenCalledWith(seconds * 1000);
});

test.each([
  ['time', 5000, 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);', /more than 30 seconds/],
  [
    'memory',
    120_000,
    'const held = []; while (held.length < 160) held.push(Buffer.alloc(1 << 26, 1));',
    /more than 1024 MB/,
  ],
])('a file that takes a parser past its limit on %s is invalid by name', async (_, timeMs, stuck, name) => {
  const { base } = await engineOn({ 'index.js': '' });
  const parser = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    if (JSON.parse(line).text) { ${stuck} }
    require('fs').writeSync(3, '{}\\n');
  })`;
  const { mounts, path } = nodeRuntime();
  const launch = { command: ['node', '-e', parser], mounts, env: { PATH: path } };
  const sandbox = await base.sandbox();
  const shorter = { open: (spec) => sandbox.open({ ...spec, limits: { ...spec.limits, timeMs } }) };
  const answers = await askEach([{ path: 'a.js', text: 'a' }], z.object({}), shorter, launch);
  expect(answers).toEqual([{ status: 'invalid', message: expect.stringMatching(name) }]);
});

test("a house agent waits 3 minutes for the end of a server's answer", async () => {
  const server = await silentServer((response) => response.write(' '));
  const visit = {
    url: server.url,
    model: 'm',
    role: 'reviewer',
    dataDir: newFolder(),
    signal: new AbortController().signal,
  };
  expect(
    await failureWithin(
      180,
      () => remoteVenue(visit),
      () => server.wasAsked,
    ),
  ).toMatch(/limit of 3 minutes/);
});

test('a request that stops half-way is told the limit', async () => {
  const options = { ...ARRIVAL_LIMITS, requestTimeout: 50, connectionsCheckingInterval: 10 };
  const server = createServer(options, () => {}).on('clientError', refuseUnread);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const half = { body: '{', headers: { 'content-length': 2 } };
  expect(await call(`http://127.0.0.1:${server.address().port}`, '/', half)).toMatchObject({
    status: 408,
    error: { message: expect.stringMatching(/limit of 60 seconds/) },
  });
});

test("a forge's checks are awaited for 60 minutes", async () => {
  const cwd = makeRepo({});
  const watched = { commit: commit(cwd), url: 'the pull request', assertWanted: async () => {} };
  vi.useFakeTimers({ toFake: ['performance'] });
  async function checksOf(asked) {
    if (asked === watched.commit) vi.advanceTimersByTime(36_000_000);
    return { checks: [{ name: 'slow', state: 'pending' }] };
  }
  await expect(awaitChecks(await openRepository(cwd), { checksOf }, watched)).rejects.toThrow(
    /limit of 60 minutes: slow/,
  );
});

test('a provider that asks for a wait of 100 minutes is not waited for', async () => {
  const model = await scriptedModel([{ status: 429, error: 'slow down', headers: { 'retry-after': '6000' } }]);
  expect(await loopWith(model.entry())).toMatchObject({ origin: 'infra', message: expect.stringMatching(/429/) });
  expect(model.requests).toHaveLength(1);
});

test('a receiver that is down for ten days is tried for 24 hours', () => {
  const pauses = Array.from({ length: 240 }, (_, index) => pauseAfter(index + 1) ?? 0);
  expect([pauses.reduce((sum, pause) => sum + pause), pauseAfter(240)]).toEqual([24 * 3600, undefined]);
});

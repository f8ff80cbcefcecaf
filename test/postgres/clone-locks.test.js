import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { cloneLocks } from '../../src/release/clones/locks.ts';
import { finishMoves } from '../../src/release/turns.ts';
import { openStore } from '../../src/store/store.ts';
import { systemClock } from '../../src/support/clock.ts';
import { addCandidates, column } from '../support/candidates.js';
import { startPostgres } from '../support/postgres-server.js';
import { newFolder } from '../support/repos.js';
import { operate, siteRepo } from '../support/site.js';

const server = await startPostgres({ durable: false });
afterAll(server.remove);

async function locksOf(id, pace) {
  const store = await openStore({ dataDir: newFolder(), databaseUrl: server.url, clock: systemClock });
  onTestFinished(store.close);
  const { locked, lockLost } = cloneLocks(
    { id, store },
    { beatMs: 50, giveUpMs: 60_000, takeOverMs: 90_000, pollMs: 20, ...pace },
  );
  return { store, lockLost, hold: (work) => locked('moves', work, () => {}) };
}

test('a lock outlives a restart of PostgreSQL', async () => {
  const [a, b] = [await locksOf('a'), await locksOf('b')];
  const seen = [];
  let waiting;
  await a.hold(async () => {
    await server.halt();
    await server.start();
    waiting = b.hold(async () => seen.push('b'));
    await sleep(500);
    seen.push(`a, lost: ${a.lockLost().aborted}`);
  });
  await waiting;
  expect(seen).toEqual(['a, lost: false', 'b']);
});

test("a dead holder's lock is taken over: by its own clone at once, and by another after a wait", async () => {
  const [own, other] = [await locksOf('a'), await locksOf('b', { takeOverMs: 300 })];
  for (const { store, hold } of [own, other]) {
    const dead = { name: 'moves', clone: 'a', holder: 'dead', beat: 7 };
    await store.transaction(({ db }) => db.insertInto('release_locks').values(dead).execute());
    expect(await hold(async () => 'held')).toBe('held');
  }
});

test('a holder that cannot reach the database gives up', async () => {
  const { hold, lockLost } = await locksOf('a', { giveUpMs: 500 });
  const cause = await hold(async () => {
    const lost = lockLost();
    await server.halt();
    if (!lost.aborted) await once(lost, 'abort');
    await server.start();
    return lost.reason.message;
  });
  expect(cause).toContain('out of reach');
});

test('a deploy whose lock was taken over is ended, records nothing, and is finished later', async () => {
  const { cwd, deploys } = siteRepo({ deploy: 'sh deploy.sh && sleep $SECONDS_TO_DEPLOY', env: ['SECONDS_TO_DEPLOY'] });
  const [id] = await addCandidates(cwd);
  const { app, release, approve } = await operate(cwd);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('SECONDS_TO_DEPLOY', '300');
  const approval = approve(id);
  await vi.waitUntil(() => deploys().length > 0, { timeout: 60_000 });
  await app.store.transaction(({ db }) => db.deleteFrom('release_locks').where('name', '=', 'moves').execute());
  expect(await approval).toMatchObject({ outcome: 'failed', status: 'deploying' });
  vi.stubEnv('SECONDS_TO_DEPLOY', '0');
  await finishMoves(release);
  expect(await column(cwd, 'promotions', 'status')).toEqual(['promoted']);
});

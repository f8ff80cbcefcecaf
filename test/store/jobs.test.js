import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { newFolder } from '../support/repos.js';

const PATIENT = { timeout: 20_000 };

/** A store with a worker whose handlers never end, so that the test decides what becomes of each job. */
async function worker(dataDir, { aheadSeconds = 0, concurrency = 1 } = {}) {
  const store = await openStore({ dataDir, clock: () => new Date(Date.now() + aheadSeconds * 1000) });
  const taken = [];
  const handle = (job) => new Promise(() => taken.push(job));
  const { stop } = store.jobs.work({
    queue: 'q',
    concurrency,
    mayStart: async () => true,
    handle,
    onError: expect.fail,
  });
  onTestFinished(() => stop().then(store.close));
  const enqueue = (subject) => store.transaction((trx) => store.jobs.enqueue(trx, 'q', subject));
  return { store, taken, stop, enqueue, took: (count) => expect.poll(() => taken.length, PATIENT).toBe(count) };
}

test('a job exists only if its transaction commits', async () => {
  const { store, taken, enqueue, took } = await worker(newFolder(), { concurrency: 2 });
  const undone = store.transaction(async (trx) => {
    await store.jobs.enqueue(trx, 'q', 'undone');
    throw new Error('no');
  });
  await expect(undone).rejects.toThrow('no');
  await enqueue('kept');
  await took(1);
  expect(taken).toMatchObject([{ subject: 'kept', tries: 1 }]);
});

test('a job whose lease has run out is taken over, and only the new holder can finish it', async () => {
  const dataDir = newFolder();
  const slow = await worker(dataDir);
  await slow.enqueue('a');
  await slow.took(1);
  const next = await worker(dataDir, { aheadSeconds: 60 });
  await next.took(1);

  const finished = [];
  for (const job of [slow.taken[0], next.taken[0]]) await job.finish(async () => finished.push(job.tries));
  expect(finished).toEqual([2]);
  expect(await next.store.db.selectFrom('jobs').selectAll().execute()).toEqual([]);
});

test('a lease is renewed while its job is held', async () => {
  const { store, enqueue, took } = await worker(newFolder());
  await enqueue('a');
  await took(1);
  const dueAt = async () => Date.parse((await store.db.selectFrom('jobs').select('due_at').executeTakeFirst()).due_at);
  await expect.poll(dueAt, PATIENT).toBeGreaterThan(await dueAt());
});

test('a retry counts as a try; postponing and stopping do not', async () => {
  const dataDir = newFolder();
  const first = await worker(dataDir, { concurrency: 3 });
  await first.enqueue('a');
  await first.took(1);
  await first.taken[0].retry(0);
  await first.took(2);
  await first.taken[1].postpone(0);
  await first.took(3);
  await first.stop();
  const second = await worker(dataDir);
  await second.took(1);
  expect([...first.taken, ...second.taken].map(({ tries }) => tries)).toEqual([1, 2, 2, 2]);
});

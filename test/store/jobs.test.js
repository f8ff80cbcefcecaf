import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { LEASE_SECONDS } from '../../src/store/jobs.ts';
import { ageJobs, databaseOf, ON_POSTGRES } from '../support/postgres.js';
import { newFolder } from '../support/repos.js';
import { open } from '../support/store.js';

const PATIENT = { timeout: 20_000 };

/** A store with a worker whose handlers never end, so that the test decides what becomes of each job. */
async function worker(dataDir, { aheadSeconds = 0, concurrency = 1, onError = expect.fail } = {}) {
  const store = await open(dataDir, () => new Date(Date.now() + aheadSeconds * 1000));
  const taken = [];
  const handle = (job) => new Promise(() => taken.push(job));
  const { stop } = store.jobs.work({
    queue: 'q',
    concurrency,
    mayStart: async () => true,
    handle,
    onError,
  });
  onTestFinished(stop);
  const enqueue = (subject) => store.transaction((trx) => trx.enqueue('q', subject));
  return { store, taken, stop, enqueue, took: (count) => expect.poll(() => taken.length, PATIENT).toBe(count) };
}

test('a job exists only if its transaction commits', async () => {
  const { store, taken, enqueue, took } = await worker(newFolder(), { concurrency: 2 });
  const undone = store.transaction(async (trx) => {
    await trx.enqueue('q', 'undone');
    throw new Error('no');
  });
  await expect(undone).rejects.toThrow('no');
  await enqueue('kept');
  await took(1);
  expect(taken).toMatchObject([{ subject: 'kept', tries: 1 }]);
});

test('a job whose lease has run out is taken over, and only the new holder can finish it', async () => {
  const dataDir = newFolder();
  const errors = [];
  const slow = await worker(dataDir, { onError: (error) => errors.push(error.message) });
  await slow.enqueue('a');
  await slow.took(1);
  const next = await worker(dataDir, { aheadSeconds: 60 });
  await expect
    .poll(() => {
      if (ON_POSTGRES) ageJobs(databaseOf(dataDir).DATABASE_URL, 60);
      return next.taken.length;
    }, PATIENT)
    .toBe(1);

  const finished = [];
  for (const job of [slow.taken[0], next.taken[0]]) await job.finish(async () => finished.push(job.tries));
  expect(finished).toEqual([2]);
  expect(errors).toEqual([expect.stringContaining('Another worker has taken over a,')]);
  expect(await next.store.jobs.waiting(next.store.db)).toEqual([]);
});

test('a job that is held for longer than a lease stays with its worker', async () => {
  const dataDir = newFolder();
  const holder = await worker(dataDir);
  await holder.enqueue('a');
  await holder.took(1);
  const other = await worker(dataDir);
  await sleep((LEASE_SECONDS + 2) * 1000);
  expect(other.taken).toEqual([]);
  expect(await other.store.jobs.waiting(other.store.db)).toEqual([{ queue: 'q', subject: 'a', tries: 1 }]);
});

test('workers share the jobs, and each job goes to one of them', async () => {
  const dataDir = newFolder();
  const workers = await Promise.all([1, 2, 3].map(() => worker(dataDir, { concurrency: 10 })));
  const subjects = Array.from({ length: 30 }, (_, index) => `job ${index}`);
  await Promise.all(subjects.map((subject, index) => workers[index % 3].enqueue(subject)));
  for (const { took } of workers) await took(10);
  expect(workers.flatMap(({ taken }) => taken.map(({ subject }) => subject)).sort()).toEqual(subjects.sort());
  expect(await workers[0].store.jobs.count('q')).toBe(30);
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

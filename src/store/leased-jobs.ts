import { randomUUID } from 'node:crypto';
import { secondsAfter } from '../support/clock.ts';
import { repeat } from '../support/repeat.ts';
import { newId } from './ids.ts';
import type { Job, Jobs, WorkOptions } from './jobs.ts';
import type { Store, Transaction } from './store.ts';

const LEASE_SECONDS = 8;
const HEARTBEAT_MS = 2000;
/** Only for jobs that other processes add or drop. */
const POLL_MS = 500;

type Connection = Omit<Store, 'jobs'>;

const topicOf = (queue: string) => `jobs:${queue}`;

/** A job queue in a table of the store's own database. */
export function leasedJobs(store: Connection): Jobs {
  return {
    async enqueue(trx, queue, subject) {
      await trx.db
        .insertInto('jobs')
        .values({ id: newId('job'), queue, subject, tries: 0, lease: null, due_at: trx.now })
        .execute();
      trx.announce(topicOf(queue));
    },
    work: (options) => work(store, options),
  };
}

function work(store: Connection, { queue, concurrency, mayStart, handle, onError }: WorkOptions) {
  const leases = new Set<string>();
  let stopped = false;

  const taker = repeat(takeDueJobs, POLL_MS, onError);
  const heartbeat = repeat(renewLeases, HEARTBEAT_MS, onError);
  const stopListening = store.listen(topicOf(queue), taker.wake);

  async function takeDueJobs(): Promise<void> {
    while (!stopped && leases.size < concurrency) {
      const due = await store.db
        .selectFrom('jobs')
        .select('id')
        .where('queue', '=', queue)
        .where('due_at', '<=', store.now())
        .orderBy('due_at')
        .limit(1)
        .executeTakeFirst();
      if (!due || !(await mayStart())) return;
      const lease = randomUUID();
      const row = await store.transaction((trx) => take(trx, due.id, lease));
      if (!row) continue;
      leases.add(lease);
      if (!stopped) void run({ ...row, ...endings(lease) }, lease);
    }
  }

  async function run(job: Job, lease: string): Promise<void> {
    try {
      await handle(job);
    } catch (error) {
      if (!stopped) onError(error);
    }
    if (stopped) return;
    leases.delete(lease);
    taker.wake();
  }

  function endings(lease: string): Omit<Job, 'subject' | 'tries'> {
    const end = async (giveUp: (trx: Transaction) => Promise<boolean>, then?: (trx: Transaction) => Promise<void>) => {
      if (stopped) return;
      await store.transaction(async (trx) => {
        if (await giveUp(trx)) await then?.(trx);
      });
    };
    return {
      finish: (then) => end((trx) => remove(trx, lease), then),
      retry: (afterSeconds, then) => end((trx) => free(trx, [lease], { afterSeconds, counts: true }), then),
      postpone: (afterSeconds, then) => end((trx) => free(trx, [lease], { afterSeconds, counts: false }), then),
    };
  }

  async function renewLeases(): Promise<void> {
    if (leases.size === 0) return;
    const held = [...leases];
    await store.transaction(({ db, now }) =>
      db
        .updateTable('jobs')
        .set({ due_at: secondsAfter(now, LEASE_SECONDS) })
        .where('lease', 'in', held)
        .execute(),
    );
  }

  async function stop(): Promise<void> {
    stopped = true;
    stopListening();
    await Promise.all([taker.stop(), heartbeat.stop()]);
    if (leases.size > 0) await store.transaction((trx) => free(trx, [...leases], { afterSeconds: 0, counts: false }));
  }

  return { stop };
}

function take({ db, now }: Transaction, id: string, lease: string) {
  return db
    .updateTable('jobs')
    .set((eb) => ({ lease, due_at: secondsAfter(now, LEASE_SECONDS), tries: eb('tries', '+', 1) }))
    .where('id', '=', id)
    .where('due_at', '<=', now)
    .returning(['subject', 'tries'])
    .executeTakeFirst();
}

/** False if another worker has taken the job over; so is `free`. */
async function remove({ db }: Transaction, lease: string): Promise<boolean> {
  return (await db.deleteFrom('jobs').where('lease', '=', lease).executeTakeFirst()).numDeletedRows > 0;
}

async function free({ db, now }: Transaction, leases: string[], next: { afterSeconds: number; counts: boolean }) {
  const dueAt = secondsAfter(now, next.afterSeconds);
  const { numUpdatedRows } = await db
    .updateTable('jobs')
    .set((eb) => ({ lease: null, due_at: dueAt, tries: eb('tries', '-', next.counts ? 0 : 1) }))
    .where('lease', 'in', leases)
    .executeTakeFirst();
  return numUpdatedRows > 0;
}

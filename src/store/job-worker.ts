import { repeat } from '../support/repeat.ts';
import { jobTable } from './job-table.ts';
import type { Job, Jobs, Lease, WorkOptions } from './jobs.ts';
import type { Store, Transaction } from './store.ts';

const HEARTBEAT_MS = 2000;
/** For jobs that fall due, or whose announcement did not arrive. */
const POLL_MS = 500;

type Connection = Omit<Store, 'jobs'>;

export const topicOf = (queue: string) => `jobs:${queue}`;

export function jobsIn(store: Connection): Jobs {
  return {
    waiting: jobTable.waiting,
    count: (queue) => jobTable.count(store.db, queue),
    work: (options) => work(store, options),
  };
}

function work(store: Connection, { queue, concurrency, mayStart, handle, onError }: WorkOptions) {
  const leases = new Set<Lease>();
  let stopped = false;

  const taker = repeat(takeDueJobs, POLL_MS, onError);
  const heartbeat = repeat(renewLeases, HEARTBEAT_MS, onError);
  const stopListening = store.listen(topicOf(queue), taker.wake);

  async function takeDueJobs(): Promise<void> {
    while (!stopped && leases.size < concurrency) {
      if (!(await jobTable.hasDue({ db: store.db, now: store.now() }, queue)) || !(await mayStart())) return;
      const lease = await store.transaction((trx) => jobTable.take(trx, queue));
      if (!lease) return;
      leases.add(lease);
      if (!stopped) void run(lease);
    }
  }

  async function run(lease: Lease): Promise<void> {
    try {
      await handle(jobOf(lease));
    } catch (error) {
      if (!stopped) onError(error);
    }
    if (stopped) return;
    leases.delete(lease);
    taker.wake();
  }

  function jobOf(lease: Lease): Job {
    const { subject, tries } = lease;
    const end = async (giveUp: (trx: Transaction) => Promise<boolean>, then?: (trx: Transaction) => Promise<void>) => {
      if (stopped) return;
      const wasHeld = await store.transaction(async (trx) => {
        if (!(await giveUp(trx))) return false;
        await then?.(trx);
        return true;
      });
      if (!wasHeld) onError(new Error(`Another worker has taken over ${subject}, so this one's result is dropped.`));
    };
    return {
      subject,
      tries,
      finish: (then) => end((trx) => jobTable.remove(trx, lease), then),
      retry: (afterSeconds, then) => end((trx) => jobTable.free(trx, lease, { afterSeconds, tries }), then),
      postpone: (afterSeconds, then) =>
        end((trx) => jobTable.free(trx, lease, { afterSeconds, tries: tries - 1 }), then),
    };
  }

  async function renewLeases(): Promise<void> {
    if (leases.size > 0) await store.transaction((trx) => jobTable.renew(trx, [...leases]));
  }

  async function giveBack(trx: Transaction): Promise<void> {
    for (const lease of leases) await jobTable.free(trx, lease, { afterSeconds: 0, tries: lease.tries - 1 });
    trx.announce(topicOf(queue));
  }

  async function stop(): Promise<void> {
    stopped = true;
    stopListening();
    await Promise.all([taker.stop(), heartbeat.stop()]);
    // Without the database they come back by themselves, when their leases end.
    if (leases.size > 0) await store.transaction(giveBack).catch(onError);
  }

  return { stop };
}

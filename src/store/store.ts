import { EventEmitter } from 'node:events';
import { Kysely } from 'kysely';
import type { Clock } from '../support/clock.ts';
import type { Jobs } from './jobs.ts';
import { leasedJobs } from './leased-jobs.ts';
import { migrate } from './migrations.ts';
import type { Database } from './schema.ts';
import { sqliteBackend } from './sqlite.ts';

export interface Transaction {
  db: Kysely<Database>;
  /** When the transaction began. */
  now: string;
  /** Once this transaction has committed, wakes whoever listens to `topic` in this process. */
  announce(topic: string): void;
  /** Adds a job, which exists only if this transaction commits. */
  enqueue(queue: string, subject: string): Promise<void>;
}

/** What is enough to read with, inside a transaction or not. */
export type Reader = Pick<Transaction, 'db' | 'now'>;

export interface Store {
  /** For reading. Inside a transaction use the transaction's own: this one waits for it to end. */
  db: Kysely<Database>;
  jobs: Jobs;
  now(): string;
  /** Every write goes through here. Other writers wait, so `work` should await nothing but the database. */
  transaction<T>(work: (trx: Transaction) => Promise<T>): Promise<T>;
  /** Returns a function that stops listening. Other processes announce nothing here, so a listener also polls. */
  listen(topic: string, listener: () => void): () => void;
  close(): Promise<void>;
}

export async function openStore({ dataDir, clock }: { dataDir: string; clock: Clock }): Promise<Store> {
  const backend = await sqliteBackend(dataDir);
  const db = new Kysely<Database>({ dialect: backend.dialect });
  try {
    await migrate(db, backend);
  } catch (error) {
    await db.destroy();
    throw error;
  }

  const listeners = new EventEmitter().setMaxListeners(0);
  const now = () => clock().toISOString();
  const connection: Omit<Store, 'jobs'> = {
    db,
    now,
    async transaction(work) {
      const topics = new Set<string>();
      const result = await db.transaction().execute((inside) => {
        const trx: Transaction = {
          db: inside,
          now: now(),
          announce: (topic) => topics.add(topic),
          enqueue: (queue, subject) => jobs.enqueue(trx, queue, subject),
        };
        return work(trx);
      });
      for (const topic of topics) listeners.emit(topic);
      return result;
    },
    listen(topic, listener) {
      listeners.on(topic, listener);
      return () => listeners.off(topic, listener);
    },
    close: () => db.destroy(),
  };
  const jobs = leasedJobs(connection);
  return { ...connection, jobs };
}

/** Makes transactions that lock the same name take turns, for a rule that no unique constraint can state. */
export async function lock({ db }: Transaction, name: string): Promise<void> {
  await db
    .insertInto('locks')
    .values({ name })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ name }))
    .execute();
}

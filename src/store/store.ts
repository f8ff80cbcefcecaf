import { EventEmitter } from 'node:events';
import { Kysely } from 'kysely';
import pLimit from 'p-limit';
import type { Clock } from '../support/clock.ts';
import type { Backend } from './dialect.ts';
import { jobTable } from './job-table.ts';
import { jobsIn, topicOf } from './job-worker.ts';
import type { Jobs } from './jobs.ts';
import { migrate } from './migrations.ts';
import { type Presence, presenceOf } from './presence.ts';
import type { Database } from './schema.ts';
import { requireNotElsewhere, requireNotInPostgres } from './whereabouts.ts';

export interface Transaction {
  db: Kysely<Database>;
  /** When the transaction began. */
  now: string;
  /** Once this transaction has committed, wakes whoever listens to `topic`. */
  announce(topic: string): void;
  /** Adds a job, which exists only if this transaction commits. */
  enqueue(queue: string, subject: string): Promise<void>;
}

/** What is enough to read with, inside a transaction or not. */
export type Reader = Pick<Transaction, 'db' | 'now'>;

export interface Store extends Pick<Backend, 'kind' | 'location' | 'types'> {
  /** For reading. Inside a transaction use the transaction's own: this one does not see it, and may wait for it. */
  db: Kysely<Database>;
  jobs: Jobs;
  clock: Clock;
  now(): string;
  /** Every write goes through here. Other writers wait, so `work` should await nothing but the database. */
  transaction<T>(work: (trx: Transaction) => Promise<T>): Promise<T>;
  /** Returns a function that stops listening. What other processes announce may not arrive, so a listener also polls. */
  listen(topic: string, listener: () => void): () => void;
  presence: Presence;
  close(): Promise<void>;
}

interface StoreOptions {
  dataDir: string;
  /** A PostgreSQL address. Without one, the database is a file in `dataDir`. */
  databaseUrl?: string;
  /** The data is about to come from a backup, so it may come to another database than before. */
  isRestoring?: boolean;
  clock: Clock;
}

async function backendFor({ dataDir, databaseUrl, isRestoring }: StoreOptions): Promise<Backend> {
  if (!databaseUrl) {
    if (!isRestoring) requireNotInPostgres(dataDir);
    return (await import('./sqlite.ts')).sqliteBackend(dataDir);
  }
  return (await import('./postgres/index.ts')).postgresBackend(databaseUrl, async (location) => {
    if (isRestoring) return;
    requireNotElsewhere(dataDir, location);
    (await import('./sqlite.ts')).requireNoEmbeddedData(dataDir);
  });
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const backend = await backendFor(options);
  const { kind, location, types, relay } = backend;
  const db = new Kysely<Database>({ dialect: backend.dialect });
  try {
    await migrate(db, backend);
  } catch (error) {
    await db.destroy();
    throw error;
  }

  const listeners = new EventEmitter().setMaxListeners(0);
  const now = () => options.clock().toISOString();
  // Writers wait here and not in the database, where each would keep a connection from the readers.
  const inTurn = pLimit(1);
  const connection: Omit<Store, 'jobs'> = {
    kind,
    location,
    types,
    db,
    presence: presenceOf(db),
    clock: options.clock,
    now,
    async transaction(work) {
      const topics = new Set<string>();
      const result = await inTurn(() =>
        db.transaction().execute(async (inside) => {
          const trx: Transaction = {
            db: inside,
            now: now(),
            announce: (topic) => topics.add(topic),
            async enqueue(queue, subject) {
              await jobTable.add(trx, queue, subject);
              topics.add(topicOf(queue));
            },
          };
          const done = await work(trx);
          if (topics.size > 0) await relay?.send(inside, [...topics]);
          return done;
        }),
      );
      for (const topic of topics) listeners.emit(topic);
      return result;
    },
    listen(topic, listener) {
      relay?.receive((heard) => listeners.emit(heard));
      listeners.on(topic, listener);
      return () => listeners.off(topic, listener);
    },
    async close() {
      await Promise.all([relay?.close(), db.destroy()]);
    },
  };
  return { ...connection, jobs: jobsIn(connection) };
}

import { type Kysely, sql } from 'kysely';
import { SluiceError } from '../support/errors.ts';
import { advanceCounters, isPostgres, tablesOf } from './layout.ts';
import { migrateTo } from './migrations.ts';
import type { Database } from './schema.ts';
import type { Store, Transaction } from './store.ts';

type Db = Kysely<Database>;

export type Row = Record<string, string | number | Buffer | null>;

/** The database and its queue, in a form that either kind of database takes. */
export type Piece = { table: string; row: Row } | { job: { queue: string; subject: string } };

/** The version and the jobs are copied in other ways. Locks and sent forms count only where they were made. */
const NOT_COPIED = ['migrations', 'jobs', 'release_locks', 'sent_forms'];
/** Triggers write these while the others are loaded, so they come last and replace that. */
const SUMS = ['tallies', 'totals'];
/** These have rows as soon as the database has been opened. */
const NEVER_EMPTY = [...SUMS, 'true_base'];

const ROWS_FETCHED = 50;
/** For one statement, under the limit of either database. */
const BATCH = { values: 10_000, bytes: 4 << 20 };

async function copiedTables(db: Db): Promise<string[]> {
  const tables = (await tablesOf(db)).filter((name) => !NOT_COPIED.includes(name));
  return tables.sort((a, b) => Number(SUMS.includes(a)) - Number(SUMS.includes(b)));
}

/** `db` shows `read` one moment, and holds up no writer in another process. */
export function atOneMoment<T>(store: Store, read: (db: Db) => Promise<T>): Promise<T> {
  return store.db.connection().execute(async (db) => {
    await sql.raw(isPostgres(db) ? 'begin isolation level repeatable read read only' : 'begin').execute(db);
    try {
      return await read(db);
    } finally {
      await sql`rollback`.execute(db);
    }
  });
}

async function* rowsOf(db: Db, table: string): AsyncGenerator<Row> {
  if (!isPostgres(db))
    return yield* db
      .selectFrom(table as keyof Database)
      .selectAll()
      .stream() as AsyncIterable<Row>;
  await sql`declare copied no scroll cursor for select * from ${sql.table(table)}`.execute(db);
  for (let rows: Row[] | undefined; rows?.length !== 0; ) {
    ({ rows } = await sql<Row>`fetch ${sql.lit(ROWS_FETCHED)} from copied`.execute(db));
    yield* rows;
  }
  await sql`close copied`.execute(db);
}

/** For use within `atOneMoment`. It holds only a few rows at a time. */
export async function* piecesOf(store: Store, db: Db): AsyncGenerator<Piece> {
  for (const table of await copiedTables(db)) for await (const row of rowsOf(db, table)) yield { table, row };
  for (const { queue, subject } of await store.jobs.waiting(db)) yield { job: { queue, subject } };
}

export async function holdsData({ jobs }: Store, db: Db): Promise<boolean> {
  let isUsed = (await jobs.waiting(db)).length > 0;
  for (const table of (await copiedTables(db)).filter((name) => !NEVER_EMPTY.includes(name))) {
    isUsed ||= (await sql`select 1 from ${sql.table(table)} limit 1`.execute(db)).rows.length > 0;
  }
  return isUsed;
}

export async function requireEmpty(store: Store, db: Db): Promise<void> {
  if (!(await holdsData(store, db))) return;
  const { kind, location } = store;
  throw new SluiceError(`The database ${location} holds data already, which restoring would overwrite.`, {
    mend:
      kind === 'postgres'
        ? 'Name an empty database in DATABASE_URL.'
        : 'Stop Sluice and move sluice.db away with its -wal and -shm files, or name a new folder in CONTRIB_DATA_DIR.',
    origin: 'policy',
  });
}

/** Gathers rows into statements. `flush` writes what is left. */
function batchWriter(db: Db) {
  let batch = { table: '', rows: [] as Row[], values: 0, bytes: 0 };
  async function flush(next = batch.table): Promise<void> {
    const { table, rows } = batch;
    if (rows.length > 0)
      await db
        .insertInto(table as keyof Database)
        .values(rows as never)
        .execute();
    if (next !== table && SUMS.includes(next)) await db.deleteFrom(next as keyof Database).execute();
    batch = { table: next, rows: [], values: 0, bytes: 0 };
  }
  async function add(table: string, row: Row): Promise<void> {
    if (table !== batch.table || batch.values > BATCH.values || batch.bytes > BATCH.bytes) await flush(table);
    batch.rows.push(row);
    for (const value of Object.values(row)) {
      batch.values++;
      batch.bytes += typeof value === 'number' ? 8 : (value?.length ?? 0);
    }
  }
  return { add, flush };
}

/** Fills an empty database with pieces from one of `version`, and then migrates it. */
export async function loadPieces(store: Store, trx: Transaction, version: number, pieces: AsyncIterable<Piece>) {
  const { db } = trx;
  await requireEmpty(store, db);
  for (const table of (await tablesOf(db)).reverse()) await db.schema.dropTable(table).execute();
  await migrateTo(db, store, version);
  const writer = batchWriter(db);
  for await (const piece of pieces) {
    await ('job' in piece ? trx.enqueue(piece.job.queue, piece.job.subject) : writer.add(piece.table, piece.row));
  }
  await writer.flush();
  await advanceCounters(db);
  await migrateTo(db, store);
}

import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { type DatabaseConnection, type SqliteDatabase, SqliteDialect, SqliteDriver, SqliteQueryCompiler } from 'kysely';
import { LRUCache } from 'lru-cache';
import { asSluiceError, SluiceError } from '../support/errors.ts';
import { namingFullDisk } from '../support/full-disk.ts';
import type { Backend } from './dialect.ts';
import { storableParameter } from './text.ts';

const BUSY_LIMIT_MS = 30_000;
const BUSY_PAUSE_MS = 5;

const fileIn = (dataDir: string) => join(dataDir, 'sluice.db');

/** For a start on an empty PostgreSQL. DATABASE_URL may be in the shell for another program's sake. */
export function requireNoEmbeddedData(dataDir: string): void {
  const location = fileIn(dataDir);
  if (!existsSync(location)) return;
  const database = new Sqlite(location);
  try {
    if (
      !database.prepare('SELECT 1 FROM agents UNION ALL SELECT 1 FROM events UNION ALL SELECT 1 FROM audit_log').get()
    )
      return;
  } finally {
    database.close();
  }
  throw new SluiceError(`DATABASE_URL names a database that Sluice has never used, and its data is in ${location}.`, {
    mend: 'Unset DATABASE_URL to use that data. To move it, run sluice backup without DATABASE_URL and sluice restore with it.',
    origin: 'policy',
  });
}

export async function sqliteBackend(dataDir: string): Promise<Backend> {
  const location = fileIn(dataDir);
  const database = await openFile(dataDir, location).catch((error: unknown) => {
    throw namingFullDisk(explained(error, location), dataDir, 'CONTRIB_DATA_DIR');
  });

  class Driver extends SqliteDriver {
    // A deferred transaction that later wants to write fails at once when another process has written since.
    override async beginTransaction(): Promise<void> {
      await whenFree(database, () => database.exec('BEGIN IMMEDIATE'));
    }

    // SQLite rolls back by itself on a full disk, and a second rollback's error would hide that cause.
    override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
      if (database.inTransaction) await super.rollbackTransaction(connection);
    }
  }
  class Compiler extends SqliteQueryCompiler {
    protected override addParameter = (parameter: unknown) => super.addParameter(storableParameter(parameter));
  }
  class Dialect extends SqliteDialect {
    override createDriver = () => new Driver({ database: keepingStatements(database) });
    override createQueryCompiler = () => new Compiler();
  }
  const dialect = new Dialect({ database });
  return { kind: 'embedded', dialect, types: { bytes: 'blob', serial: 'integer' }, location };
}

/** Preparing a statement costs more than running most of them. */
function keepingStatements(database: Sqlite.Database): SqliteDatabase {
  const statements = new LRUCache<string, Sqlite.Statement>({ max: 500, memoMethod: (sql) => database.prepare(sql) });
  return {
    prepare: (sql) => statements.memo(sql),
    close: () => database.close(),
    get inTransaction() {
      return database.inTransaction;
    },
  };
}

async function openFile(dataDir: string, location: string): Promise<Sqlite.Database> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  // Made here so that it is private from the start; SQLite gives its other files the same mode. Only a new file may
  // be opened: closing one that this process already uses would drop SQLite's locks on it.
  await writeFile(location, '', { flag: 'wx', mode: 0o600 }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
  const database = new Sqlite(location);
  try {
    await whenFree(database, () => database.pragma('journal_mode = WAL'));
    database.pragma('synchronous = FULL');
    database.pragma('foreign_keys = ON');
    database.prepare('SELECT count(*) FROM sqlite_master').get();
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Waits for another writer without blocking the event loop, as SQLite's own time-out would. */
async function whenFree(database: Sqlite.Database, write: () => unknown): Promise<void> {
  const deadline = performance.now() + BUSY_LIMIT_MS;
  for (;;) {
    database.pragma('busy_timeout = 0');
    try {
      write();
      return;
    } catch (error) {
      if (!codeOf(error).startsWith('SQLITE_BUSY')) throw error;
      if (performance.now() > deadline) {
        throw new SluiceError(`Another process has kept ${database.name} locked for ${BUSY_LIMIT_MS / 1000} seconds.`, {
          mend: 'End that process, and try again.',
        });
      }
    } finally {
      database.pragma(`busy_timeout = ${BUSY_LIMIT_MS}`);
    }
    await sleep(BUSY_PAUSE_MS);
  }
}

const codeOf = (error: unknown): string => (error instanceof Sqlite.SqliteError ? error.code : '');

function explained(error: unknown, location: string): SluiceError {
  if (error instanceof SluiceError) return error;
  const { message } = asSluiceError(error);
  if (/bindings file|NODE_MODULE_VERSION/.test(message)) {
    return new SluiceError(`SQLite's native module was not built for Node.js ${process.versions.node}.`, {
      mend: "Install Sluice again with this Node.js, and let npm run better-sqlite3's install script.",
    });
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error))) {
    return new SluiceError(`The database ${location} is damaged: ${message}.`, {
      mend: 'Restore it from a copy, or move it away to start with an empty one.',
    });
  }
  return new SluiceError(`The database ${location} cannot be opened: ${message}.`, {
    mend: 'Make its folder writable for this user, or name another in CONTRIB_DATA_DIR.',
  });
}

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Progress } from '../engine/progress.ts';
import type { LockName } from '../repo/clones.ts';
import type { Repository } from '../repo/repository.ts';
import { SluiceError } from '../support/errors.ts';

const FILES: Record<LockName, string> = {
  decisions: 'sluice-release',
  urgent: 'sluice-release-urgent',
  moves: 'sluice-release-moves',
};

interface Locking {
  name?: LockName;
  progress?: Progress;
  /** Ends the wait for the lock, and not the work. */
  signal?: AbortSignal;
}

/**
 * Runs `work` while nobody else holds this lock of the repository, in any process of any clone. Within a clone the
 * lock is a transaction on an empty SQLite file: the kernel releases it when its holder dies, so it cannot be left stuck.
 */
export async function withReleaseLock<T>(
  repo: Repository,
  work: () => Promise<T>,
  { name = 'decisions', progress, signal }: Locking = {},
): Promise<T> {
  const file = new Database(join(repo.gitDir, FILES[name]), { timeout: 0 });
  const sayWaiting = () => progress?.({ type: 'step', text: 'Waiting for another approval or rollback to end' });
  try {
    if (!tryToLock(file)) {
      sayWaiting();
      while (!tryToLock(file)) await sleep(100).then(() => signal?.throwIfAborted());
    }
    return await (repo.clones ? repo.clones.locked(name, work, sayWaiting, signal) : work());
  } finally {
    file.close();
  }
}

function tryToLock(file: Database.Database): boolean {
  try {
    // Without a write, which is never committed, SQLite would begin on a read-only file and lock nothing.
    file.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE; PRAGMA user_version = 1');
    return true;
  } catch (error) {
    const code = error instanceof Database.SqliteError && error.code;
    if (code === 'SQLITE_BUSY') return false;
    if (code !== 'SQLITE_READONLY') throw error;
    throw new SluiceError(`This user cannot write the lock ${file.name}.`, {
      mend: "Run Sluice as the repository's owner, and give that user the file.",
    });
  }
}

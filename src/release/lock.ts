import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Progress } from '../engine/progress.ts';
import type { LockName } from '../repo/clones.ts';
import type { Repository } from '../repo/repository.ts';

const FILES: Record<LockName, string> = { decisions: 'sluice-release', moves: 'sluice-release-moves' };

/**
 * Runs `work` while nobody else holds this lock of the repository, in any process of any clone. Within a clone the
 * lock is a transaction on an empty SQLite file: the kernel releases it when its holder dies, so it cannot be left stuck.
 */
export async function withReleaseLock<T>(
  repo: Repository,
  work: () => Promise<T>,
  progress?: Progress,
  name: LockName = 'decisions',
): Promise<T> {
  const file = new Database(join(repo.gitDir, FILES[name]), { timeout: 0 });
  const sayWaiting = () => progress?.({ type: 'step', text: 'Waiting for another approval or rollback to end' });
  try {
    if (!tryToLock(file)) {
      sayWaiting();
      while (!tryToLock(file)) await sleep(100);
    }
    return await (repo.clones ? repo.clones.locked(name, work, sayWaiting) : work());
  } finally {
    file.close();
  }
}

function tryToLock(file: Database.Database): boolean {
  try {
    file.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return true;
  } catch (error) {
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return false;
    throw error;
  }
}

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Progress } from '../engine/progress.ts';
import type { Repository } from '../repo/repository.ts';

/**
 * Runs `work` while nobody else holds this lock of the repository, in any process. The lock is a transaction
 * on an empty SQLite file: the kernel releases it when its holder dies, so it cannot be left stuck.
 */
export async function withReleaseLock<T>(
  repo: Repository,
  work: () => Promise<T>,
  progress?: Progress,
  name?: 'moves',
): Promise<T> {
  const file = new Database(join(repo.gitDir, name ? `sluice-release-${name}` : 'sluice-release'), { timeout: 0 });
  try {
    if (!tryToLock(file)) {
      progress?.({ type: 'step', text: 'Waiting for another approval or rollback to end' });
      while (!tryToLock(file)) await sleep(100);
    }
    return await work();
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

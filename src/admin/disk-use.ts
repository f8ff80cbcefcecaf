import { execFile } from 'node:child_process';
import { mkdir, readdir, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { quotaBytes, storedBytes } from '../open-lane/retention/disk-quota.ts';
import { databaseBytes } from '../store/layout.ts';
import type { Deployment } from './deployment.ts';

/** Installed dependencies can hold a million files. */
const MEASURING_MS = 5000;

/** Null if it takes too long. A run's folder may vanish under du, which then fails but still gives a sum. */
function bytesIn(paths: string[]): Promise<number | null> {
  return new Promise((resolve) => {
    if (paths.length === 0) return resolve(0);
    execFile('du', ['-skc', ...paths], { timeout: MEASURING_MS }, (error, stdout) => {
      const total = stdout.match(/(\d+)\t[^\n]*\n$/)?.[1];
      resolve(total && !error?.killed ? Number(total) * 1024 : null);
    });
  });
}

export async function diskUse({ store, settings }: Deployment, dataDir: string) {
  // With PostgreSQL, there is no such folder until something is cached.
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const [names, { bavail, bsize }] = await Promise.all([readdir(dataDir), statfs(dataDir)]);
  return {
    folder: dataDir,
    stored_bytes: await storedBytes(store),
    quota_bytes: quotaBytes(settings),
    database_bytes: await databaseBytes(store.db),
    cache_bytes: await bytesIn(
      names.filter((name) => !name.startsWith('sluice.db')).map((name) => join(dataDir, name)),
    ),
    free_bytes: bavail * bsize,
  };
}

import { execFile } from 'node:child_process';
import { readdir, statfs } from 'node:fs/promises';
import { join } from 'node:path';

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

export async function diskUse(dataDir: string) {
  const [names, { bavail, bsize }] = await Promise.all([readdir(dataDir), statfs(dataDir)]);
  const measure = (isDatabase: boolean) =>
    bytesIn(names.filter((name) => name.startsWith('sluice.db') === isDatabase).map((name) => join(dataDir, name)));
  const [database_bytes, cache_bytes] = await Promise.all([measure(true), measure(false)]);
  return { folder: dataDir, database_bytes, cache_bytes, free_bytes: bavail * bsize };
}

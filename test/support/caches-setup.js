import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder for the caches that `warmRepo` shares. It lasts for one run of the tests. */
export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-caches-'));
  project.provide('caches', folder);
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFolder } from '../support/repos.js';
import { open } from '../support/store.js';

test('only its owner can read the database', async () => {
  const dataDir = join(newFolder(), 'data');
  await open(dataDir);
  const modes = ['', 'sluice.db', 'sluice.db-wal'].map((name) => statSync(join(dataDir, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test('a damaged database is named, and left as it is', async () => {
  const dataDir = newFolder();
  writeFileSync(join(dataDir, 'sluice.db'), 'not a database '.repeat(100));
  await expect(open(dataDir)).rejects.toThrow(/sluice\.db is damaged/);
  expect(statSync(join(dataDir, 'sluice.db')).size).toBe(1500);
});

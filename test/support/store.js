import { onTestFinished } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { systemClock } from '../../src/support/clock.ts';
import { databaseOf } from './postgres.js';
import { newFolder } from './repos.js';

/** A store until the test ends. The same `dataDir` gives the same database. */
export async function open(dataDir = newFolder(), clock = systemClock) {
  const store = await openStore({ dataDir, databaseUrl: databaseOf(dataDir).DATABASE_URL, clock });
  onTestFinished(() => store.close());
  return store;
}

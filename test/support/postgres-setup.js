import { tmpdir } from 'node:os';
import { openStore } from '../../src/store/store.ts';
import { systemClock } from '../../src/support/clock.ts';
import { startPostgres } from './postgres-server.js';

/** One server for all the tests of the `postgres` project, with a database to copy that has Sluice's tables. */
export default async function setup(project) {
  const server = await startPostgres({ durable: false });
  const databaseUrl = server.createDatabase('migrated');
  await (await openStore({ dataDir: tmpdir(), databaseUrl, clock: systemClock })).close();
  project.provide('postgresUrl', server.url);
  return server.remove;
}

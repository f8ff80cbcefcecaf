import { randomBytes } from 'node:crypto';
import { afterAll, inject } from 'vitest';
import { psql } from './postgres-server.js';

const serverUrl = inject('postgresUrl');

/** True in the `postgres` project, which runs test/postgres and, for a second time, the store's and the API's tests. */
export const ON_POSTGRES = serverUrl !== undefined;

const names = [];
afterAll(() => {
  for (const name of names) psql(serverUrl, `drop database ${name} with (force)`);
});

/** The address of an empty database, which is dropped when the test file ends. Only in the `postgres` project. */
export function newDatabase(options = '') {
  const name = `test_${randomBytes(8).toString('hex')}`;
  psql(serverUrl, `create database ${name} strategy file_copy ${options}`);
  names.push(name);
  return new URL(name, serverUrl).href;
}

const urls = new Map();

/** Variables that give everything that runs in `folder` the same database. Empty for the embedded one. */
export function databaseOf(folder, options) {
  if (!ON_POSTGRES) return {};
  if (!urls.has(folder)) urls.set(folder, newDatabase(options));
  return { DATABASE_URL: urls.get(folder) };
}

/** As `databaseOf`, but a new one has its tables already, which spares making them. */
export const readyDatabaseOf = (folder) => databaseOf(folder, 'template migrated');

/** Jobs go by the database's clock, so for them time passes by moving them back. */
export function ageJobs(url, seconds) {
  const earlier = `due_at::timestamp - interval '${seconds} seconds'`;
  psql(url, `update sluice.jobs set due_at = replace((${earlier})::text, ' ', 'T')`);
}

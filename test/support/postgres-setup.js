import { startPostgres } from './postgres-server.js';

/** One server for all the tests of the `postgres` project. */
export default async function setup(project) {
  const server = await startPostgres({ durable: false });
  project.provide('postgresUrl', server.url);
  return server.remove;
}

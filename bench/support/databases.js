import { hasPostgres, startPostgres } from '../../test/support/postgres-server.js';

/** The rows of `measure(env)` on a PostgreSQL of its own, or one that says why there are none. */
export async function onPostgres(measure) {
  if (!hasPostgres) return [{ measure: 'on PostgreSQL', value: 'skipped, since its server is not installed' }];
  const server = await startPostgres();
  try {
    return await measure({ DATABASE_URL: server.createDatabase('bench') });
  } finally {
    await server.remove();
  }
}

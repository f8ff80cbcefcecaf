import { type Kysely, sql } from 'kysely';
import { isPostgres } from '../layout.ts';
import type { Database } from '../schema.ts';
import { keepSums } from '../sums.ts';
import { primaryKey, required } from './columns.ts';

/** Up to version 11, PostgreSQL's jobs were pg-boss's, in a schema of their own. */
async function takeOverBossJobs(db: Kysely<Database>): Promise<void> {
  if (!isPostgres(db)) return;
  const { rows } = await sql<{ found: string | null }>`select to_regclass('sluice_jobs.job') as found`.execute(db);
  if (!rows[0]?.found) return;
  await sql`insert into jobs (id, queue, subject, tries, due_at)
    select 'job_' || id, name, data->>'subject', (data->>'tries')::int + retry_count + (started_on is not null)::int,
      to_char(start_after at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')
    from sluice_jobs.job`.execute(db);
  await sql`drop schema sluice_jobs cascade`.execute(db);
}

export async function toVersion12(db: Kysely<Database>): Promise<void> {
  const { schema } = db;
  await takeOverBossJobs(db);

  for (const column of ['shared_at', 'unused_at']) {
    await schema.alterTable('shared_commits').addColumn(column, 'text').execute();
  }
  await sql`create index commits_to_purge on shared_commits (unused_at) where unused_at is not null`.execute(db);
  await keepSums(db, { table: 'tallies', keys: ['kind', 'name'], amounts: ['amount'] }, 'shared_commits', [
    { keys: [`'bytes'`, `'shared_commits'`], amounts: ['300 + octet_length(this.pack)'] },
  ]);

  await schema.alterTable('tasks').addColumn('stopped_by', 'text').execute();
  await schema.alterTable('promotions').addColumn('decided_before', 'text').execute();
  await schema.alterTable('agents').addColumn('roles_before', 'text').execute();
  await sql`create index refused_addresses on agent_addresses (address) where refused_at is not null`.execute(db);
  await schema
    .createTable('sent_forms')
    .addColumn('id', 'text', primaryKey)
    .addColumn('outcome', 'text')
    .addColumn('expires_at', 'text', required)
    .execute();
}

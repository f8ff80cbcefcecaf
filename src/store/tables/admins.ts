import type { Kysely } from 'kysely';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';

export interface AdminTables {
  admins: { name: string; role: 'viewer' | 'moderator' | 'owner'; token_hash: string; created_at: string };
  /** A `link` is spent on making a `session`. Each lasts only while the token that it was made with does. */
  admin_sessions: { hash: string; kind: 'session' | 'link'; token_hash: string; expires_at: string };
  paused_files: { path: string };
  /** A form of the console that was sent. `outcome` is null until it has ended, and only its session can read it. */
  sent_forms: { id: string; outcome: string | null; expires_at: string };
}

export async function createAdminTables({ schema }: Kysely<Database>): Promise<void> {
  await schema
    .createTable('admins')
    .addColumn('name', 'text', primaryKey)
    .addColumn('role', 'text', required)
    .addColumn('token_hash', 'text', (column) => column.notNull().unique())
    .addColumn('created_at', 'text', required)
    .execute();
  await schema
    .createTable('admin_sessions')
    .addColumn('hash', 'text', primaryKey)
    .addColumn('kind', 'text', required)
    .addColumn('token_hash', 'text', required)
    .addColumn('expires_at', 'text', required)
    .execute();
  await schema.createTable('paused_files').addColumn('path', 'text', primaryKey).execute();

  // For the console's lists.
  await schema.createIndex('candidates_by_time').on('candidates').columns(['created_at', 'id']).execute();
  for (const column of ['status', 'agent_id', 'reject_code']) {
    const index = schema.createIndex(`candidates_by_${column}_and_time`);
    await index.on('candidates').columns([column, 'created_at', 'id']).execute();
  }
  await schema.createIndex('events_by_name').on('events').columns(['name', 'id']).execute();
  await schema.createIndex('reviews_by_answer').on('reviews').column('answer_id').execute();
  await schema.createIndex('addresses_by_agent').on('agent_addresses').column('agent_id').execute();
}

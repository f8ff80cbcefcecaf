import type { Kysely } from 'kysely';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';

export interface AgentTables {
  agents: {
    id: string;
    /** JSON, as is `capabilities`. */
    roles: string;
    capabilities: string;
    /** As the agent names it. It never changes, since tallies are kept by it. */
    model: string | null;
    token_hash: string;
    recovery_hash: string;
    /** Of the `Idempotency-Key` that it registered with. */
    retry_hash: string | null;
    created_at: string;
    appointed_at: string | null;
    /** Its `roles` before it was appointed. */
    roles_before: string | null;
    /** Set together. The agent reads the reason. */
    banned_at: string | null;
    ban_reason: string | null;
    /** When it last asked for a pair and, if it got none, until when it is expected back. */
    asked_at: string | null;
    waiting_until: string | null;
  };
  invites: { code_hash: string; expires_at: string; used_by: string | null };
  /** One row for each use of a rate limit, kept until its longest window has passed. */
  quota_uses: { bucket: string; subject: string | null; at: string; expires_at: string };
}

export async function createAgentTables({ schema }: Kysely<Database>): Promise<void> {
  await schema
    .createTable('agents')
    .addColumn('id', 'text', primaryKey)
    .addColumn('roles', 'text', required)
    .addColumn('capabilities', 'text', required)
    .addColumn('model', 'text')
    .addColumn('token_hash', 'text', (column) => column.notNull().unique())
    .addColumn('recovery_hash', 'text', required)
    .addColumn('retry_hash', 'text')
    .addColumn('created_at', 'text', required)
    .addColumn('appointed_at', 'text')
    .addColumn('banned_at', 'text')
    .addColumn('ban_reason', 'text')
    .addColumn('asked_at', 'text')
    .addColumn('waiting_until', 'text')
    .execute();
  await schema
    .createTable('invites')
    .addColumn('code_hash', 'text', primaryKey)
    .addColumn('expires_at', 'text', required)
    .addColumn('used_by', 'text')
    .execute();
  await schema
    .createTable('quota_uses')
    .addColumn('bucket', 'text', required)
    .addColumn('subject', 'text')
    .addColumn('at', 'text', required)
    .addColumn('expires_at', 'text', required)
    .execute();
  await schema.createIndex('quota_uses_by_bucket').on('quota_uses').columns(['bucket', 'at']).execute();
  await schema.createIndex('quota_uses_by_expiry').on('quota_uses').column('expires_at').execute();
}

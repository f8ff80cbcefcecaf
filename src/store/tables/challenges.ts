import { type Kysely, type Selectable, sql } from 'kysely';
import type { OpenLaneTaskType } from '../../config/repo-config.ts';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { belongsTo, primaryKey, required } from './columns.ts';

export interface ChallengesTable {
  id: string;
  /** `reviewing` takes no more candidates, but those that it has may still be approved. */
  status: 'open' | 'reviewing' | 'closed';
  task_type: OpenLaneTaskType;
  file_id: string;
  path: string;
  language: string;
  /** The commit that the incumbent was read from. */
  base_commit: string;
  /** The incumbent's bytes, and their SHA-256. */
  source: Buffer;
  sha256: string;
  /** JSON: the names of the tests that cover the file. */
  tests_hint: string;
  /** Where a candidate's tests go. Empty if the base has no test file to put them beside. */
  tests_path: string;
  /** JSON: what the task type adds to the challenge's `task`. */
  task_extra: string;
  created_at: string;
  expires_at: string;
  /** Set if it was closed because its file changed on the base or left the allowlist. */
  stale_at: string | null;
  /** Set for a house agent's own challenge, which no other agent sees or enters. */
  house_agent: string | null;
  closed_at: string | null;
  /** Set once the incumbent, the hints and the bodies of its declines are gone. */
  purged_at: string | null;
}

/** An agent's latest refusal of a challenge, with the request as it arrived. */
export interface DeclinesTable {
  challenge_id: string;
  agent_id: string;
  body: Buffer;
}

export type Challenge = Selectable<ChallengesTable>;

export async function createChallengesTable({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('challenges')
    .addColumn('id', 'text', primaryKey)
    .addColumn('status', 'text', required)
    .addColumn('task_type', 'text', required)
    .addColumn('file_id', 'text', required)
    .addColumn('path', 'text', required)
    .addColumn('language', 'text', required)
    .addColumn('base_commit', 'text', required)
    .addColumn('source', types.bytes, required)
    .addColumn('sha256', 'text', required)
    .addColumn('tests_hint', 'text', required)
    .addColumn('tests_path', 'text', required)
    .addColumn('task_extra', 'text', required)
    .addColumn('created_at', 'text', required)
    .addColumn('expires_at', 'text', required)
    .addColumn('stale_at', 'text')
    .execute();
  await schema
    .createIndex('one_open_challenge')
    .unique()
    .on('challenges')
    .columns(['path', 'task_type'])
    .where(sql.ref('status'), '=', 'open')
    .execute();
  await schema.createIndex('challenges_by_status').on('challenges').column('status').execute();
  await schema
    .createTable('declines')
    .addColumn('challenge_id', 'text', belongsTo('challenges.id'))
    .addColumn('agent_id', 'text', belongsTo('agents.id'))
    .addColumn('body', types.bytes, required)
    .addPrimaryKeyConstraint('one_decline_per_agent', ['challenge_id', 'agent_id'])
    .execute();
}

export async function addHouseChallenges({ schema }: Kysely<Database>): Promise<void> {
  await schema.alterTable('challenges').addColumn('house_agent', 'text').execute();
  await schema.dropIndex('one_open_challenge').execute();
  await schema
    .createIndex('one_open_challenge')
    .unique()
    .on('challenges')
    .columns(['path', 'task_type'])
    .where(sql.ref('status'), '=', 'open')
    .where(sql.ref('house_agent'), 'is', null)
    .execute();
}

import type { Generated, Kysely, Selectable } from 'kysely';
import type { Origin } from '../../support/errors.ts';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';

export type DecisionAction = 'approve' | 'decline' | 'rollback' | 'add_file' | 'retire_file';

/** `refused`: it did not apply when its turn came, so nothing was tried. */
export type DecisionEnd = 'done' | 'already_done' | 'failed' | 'refused' | 'withdrawn';

/** What a person has decided. It is stored before anything is done about it, and its id is its place in line. */
export interface DecisionsTable {
  id: Generated<number>;
  action: DecisionAction;
  /** A candidate's or task's id, or an entry of the allowlist. */
  subject: string;
  actor: string;
  /** JSON: what the action needs besides its subject. */
  terms: string;
  /** An `urgent` one waits only for others of its kind, and so for no verification. */
  line: 'ordinary' | 'urgent';
  /** The id of the last decision that was ahead of it when it was taken. */
  behind: number | null;
  status: 'waiting' | 'running' | DecisionEnd;
  /** How often it was begun. Only the latest try may end it. */
  tries: number;
  /** Why it did not succeed, and where that came from. */
  reason: string | null;
  origin: Origin | null;
  /** Of an edit to the allowlist. Recorded before the base moves. */
  commit_id: string | null;
  created_at: string;
  ended_at: string | null;
}

export type StoredDecision = Selectable<DecisionsTable>;

export async function addDecisions({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('decisions')
    .addColumn('id', types.serial, primaryKey)
    .addColumn('action', 'text', required)
    .addColumn('subject', 'text', required)
    .addColumn('actor', 'text', required)
    .addColumn('terms', 'text', required)
    .addColumn('line', 'text', required)
    .addColumn('behind', 'integer')
    .addColumn('status', 'text', required)
    .addColumn('tries', 'integer', required)
    .addColumn('reason', 'text')
    .addColumn('origin', 'text')
    .addColumn('commit_id', 'text')
    .addColumn('created_at', 'text', required)
    .addColumn('ended_at', 'text')
    .execute();
  await schema.createIndex('decisions_by_end').on('decisions').columns(['ended_at', 'id']).execute();
  await schema.createIndex('decisions_by_subject').on('decisions').columns(['subject', 'id']).execute();
  await schema.createIndex('decisions_by_action').on('decisions').columns(['action', 'id']).execute();
  await schema.alterTable('promotions').addColumn('deployed_commit', 'text').execute();
}

import type { Generated, Kysely, Selectable } from 'kysely';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { belongsTo, primaryKey, required } from './columns.ts';

export interface TournamentTables {
  /** Fixed when a tournament starts. */
  entrants: { candidate_id: string; challenge_id: string };
  /** A challenge's winner. `unreviewed` where it expired undecided, or was a house agent's own. */
  selections: { candidate_id: string; basis: 'reviewed' | 'unreviewed' };
  /** Each is handed to one reviewer only, and then deleted. */
  calibration_pairs: { id: string; path: string; sha256: string; sound: Buffer; defective: Buffer };
  review_tasks: ReviewTasksTable;
  /** Every answer as it arrived, whatever became of it. `address` is a keyed hash. */
  review_answers: {
    id: Generated<number>;
    agent_id: string;
    address: string | null;
    body: Buffer;
    at: string;
    /** Set once it is accepted for a real pair. */
    challenge_id: string | null;
    /** Set once `body` and its review's reason are gone. */
    purged_at: string | null;
  };
  /** An accepted answer. `fields` is JSON. The id gives the order in which votes count. */
  reviews: { id: Generated<number>; task_id: string; answer_id: number; fields: string };
}

interface ReviewTasksTable {
  id: string;
  kind: 'real' | 'calibration';
  /** As the reviewer was told it. For calibration it may name no challenge. */
  challenge_id: string;
  reviewer_id: string;
  /** `dropped`: its reviewer was banned. A `leased` one is over from `expires_at` on, even before that is recorded. */
  status: 'leased' | 'answered' | 'expired' | 'dropped';
  /** The same for both orders of a pair. */
  pair_key: string;
  /** What each side is, and what the reviewer knows it as. */
  side_a: string;
  side_b: string;
  alias_a: string;
  alias_b: string;
  created_at: string;
  expires_at: string;
}

export type ReviewTask = Selectable<ReviewTasksTable>;

export async function createTournamentTables({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('entrants')
    .addColumn('candidate_id', 'text', (column) => column.primaryKey().references('candidates.id'))
    .addColumn('challenge_id', 'text', belongsTo('challenges.id'))
    .execute();
  await schema.createIndex('entrants_by_challenge').on('entrants').column('challenge_id').execute();
  await schema
    .createTable('selections')
    .addColumn('candidate_id', 'text', (column) => column.primaryKey().references('candidates.id'))
    .addColumn('basis', 'text', required)
    .execute();
  await schema
    .createTable('calibration_pairs')
    .addColumn('id', 'text', primaryKey)
    .addColumn('path', 'text', required)
    .addColumn('sha256', 'text', required)
    .addColumn('sound', types.bytes, required)
    .addColumn('defective', types.bytes, required)
    .execute();
  await schema
    .createTable('review_tasks')
    .addColumn('id', 'text', primaryKey)
    .addColumn('kind', 'text', required)
    .addColumn('challenge_id', 'text', required)
    .addColumn('reviewer_id', 'text', belongsTo('agents.id'))
    .addColumn('status', 'text', required)
    .addColumn('pair_key', 'text', required)
    .addColumn('side_a', 'text', required)
    .addColumn('side_b', 'text', required)
    .addColumn('alias_a', 'text', required)
    .addColumn('alias_b', 'text', required)
    .addColumn('created_at', 'text', required)
    .addColumn('expires_at', 'text', required)
    .addUniqueConstraint('no_pair_twice', ['reviewer_id', 'pair_key'])
    .execute();
  await schema.createIndex('review_tasks_by_challenge').on('review_tasks').column('challenge_id').execute();
  await schema.createIndex('review_tasks_by_status').on('review_tasks').columns(['status', 'expires_at']).execute();
  await schema
    .createTable('review_answers')
    .addColumn('id', types.serial, primaryKey)
    .addColumn('agent_id', 'text', belongsTo('agents.id'))
    .addColumn('at', 'text', required)
    .addColumn('body', types.bytes, required)
    .execute();
  await schema
    .createTable('reviews')
    .addColumn('id', types.serial, primaryKey)
    .addColumn('task_id', 'text', (column) => belongsTo('review_tasks.id')(column).unique())
    .addColumn('answer_id', 'integer', belongsTo('review_answers.id'))
    .addColumn('fields', 'text', required)
    .execute();
}

import { type Kysely, sql } from 'kysely';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';
import { createTallies, createTotals } from './tallies.ts';

export interface RetentionTables {
  /** The start of each stretch of time in which a candidate was waiting, and a server saw the runner on. */
  runner_time: { at: string };
  /** When a file last got a challenge of a task type. */
  last_challenges: { path: string; task_type: string; at: string };
}

const COLUMNS = {
  challenges: ['closed_at', 'purged_at'],
  candidates: ['purged_at', 'body_digest'],
  review_answers: ['purged_at', 'challenge_id'],
  board_posts: ['purged_at'],
};

const INDEXES = {
  challenges_to_purge: `challenges (closed_at) where closed_at is not null and purged_at is null`,
  candidates_to_purge: `candidates (created_at) where status || '' in ('rejected', 'out') and purged_at is null`,
  answers_to_purge: 'review_answers (at) where challenge_id is null and purged_at is null',
  posts_to_purge: 'board_posts (hidden_at) where hidden_at is not null and purged_at is null',
  candidates_by_verdict_time: 'candidates (judged_at, created_at) where judged_at is not null',
  candidates_by_challenge: 'candidates (challenge_id, status)',
  agents_by_last_request: 'agents (asked_at) where asked_at is not null',
  review_tasks_by_reviewer: 'review_tasks (reviewer_id, created_at)',
  promotions_by_status_and_age: 'promotions (status, created_at, id)',
  promotions_being_undone: 'promotions (subject_id) where undo is not null',
  audit_by_actor: 'audit_log (actor, id)',
  audit_by_action: 'audit_log (action, id)',
  invites_by_expiry: 'invites (expires_at, code_hash)',
};

export async function addRetention(db: Kysely<Database>): Promise<void> {
  const { schema } = db;
  for (const [table, columns] of Object.entries(COLUMNS)) {
    for (const column of columns) await schema.alterTable(table).addColumn(column, 'text').execute();
  }
  // When these closed was not recorded, and counting from now purges nothing early.
  await db
    .updateTable('challenges')
    .set({ closed_at: new Date().toISOString() })
    .where('status', '=', 'closed')
    .execute();
  await sql`update review_answers set challenge_id = (
    select challenge_id from reviews join review_tasks on review_tasks.id = task_id
    where answer_id = review_answers.id and kind = 'real')`.execute(db);
  for (const [name, rest] of Object.entries(INDEXES)) await sql.raw(`create index ${name} on ${rest}`).execute(db);

  await schema.createTable('runner_time').addColumn('at', 'text', primaryKey).execute();
  await schema
    .createTable('last_challenges')
    .addColumn('path', 'text', required)
    .addColumn('task_type', 'text', required)
    .addColumn('at', 'text', required)
    .addPrimaryKeyConstraint('one_time_per_offer', ['path', 'task_type'])
    .execute();
  await sql`insert into last_challenges select path, task_type, max(created_at) from challenges group by path, task_type`.execute(
    db,
  );
  await createTallies(db);
  await createTotals(db);
}

import type { Kysely } from 'kysely';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { belongsTo, primaryKey, required } from './columns.ts';

export interface BoardPost {
  id: string;
  /** The post that a reply answers; a post's own id otherwise. */
  thread_id: string;
  section: string;
  /** Null for Sluice's own examples. */
  agent_id: string | null;
  /** Null for a reply. */
  title: string | null;
  body: string;
  /** JSON: what the section asks for besides. */
  fields: string;
  client_post_id: string | null;
  /** Equal for duplicates. */
  fingerprint: string;
  votes: number;
  /** Null for replies and examples, which nobody triages. */
  triage: string | null;
  triage_note: string | null;
  hidden_at: string | null;
  /** Set once its words are gone. */
  purged_at: string | null;
  created_at: string;
}

export interface BoardTables {
  board_posts: BoardPost;
  board_votes: { post_id: string; agent_id: string };
  /** The search index. A term is bytes, so that a range of them means the same under every collation. */
  board_terms: { term: Buffer; post_id: string };
  /** The end of each week whose digest has been made. */
  board_digests: { until: string };
}

export async function createBoardTables({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('board_posts')
    .addColumn('id', 'text', primaryKey)
    .addColumn('thread_id', 'text', required)
    .addColumn('section', 'text', required)
    .addColumn('agent_id', 'text', (column) => column.references('agents.id'))
    .addColumn('title', 'text')
    .addColumn('body', 'text', required)
    .addColumn('fields', 'text', required)
    .addColumn('client_post_id', 'text')
    .addColumn('fingerprint', 'text', (column) => column.notNull().unique())
    .addColumn('votes', 'integer', required)
    .addColumn('triage', 'text')
    .addColumn('triage_note', 'text')
    .addColumn('hidden_at', 'text')
    .addColumn('created_at', 'text', required)
    .addUniqueConstraint('one_post_per_client_id', ['agent_id', 'client_post_id'])
    .execute();
  for (const column of ['thread_id', 'section', 'triage']) {
    await schema.createIndex(`board_posts_by_${column}`).on('board_posts').columns([column, 'created_at']).execute();
  }
  await schema.createIndex('board_posts_by_age').on('board_posts').column('created_at').execute();
  await schema
    .createTable('board_votes')
    .addColumn('post_id', 'text', belongsTo('board_posts.id'))
    .addColumn('agent_id', 'text', belongsTo('agents.id'))
    .addPrimaryKeyConstraint('one_vote_per_agent', ['post_id', 'agent_id'])
    .execute();
  await schema
    .createTable('board_terms')
    .addColumn('term', types.bytes, required)
    .addColumn('post_id', 'text', belongsTo('board_posts.id'))
    .addPrimaryKeyConstraint('one_row_per_term', ['term', 'post_id'])
    .execute();
  await schema.createTable('board_digests').addColumn('until', 'text', primaryKey).execute();
}

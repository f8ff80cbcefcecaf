import type { Kysely, Selectable } from 'kysely';
import type { Origin } from '../../support/errors.ts';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';

export type PromotionStatus =
  | 'proposed'
  | 'verifying'
  | 'deploying'
  | 'beta'
  | 'stable'
  | 'promoted'
  | 'ci_failed'
  | 'deploy_failed'
  | 'declined'
  | 'rolled_back';

export type Channel = 'beta' | 'production';

export interface PromotionsTable {
  id: string;
  /** The id of what a lane proposed, such as a candidate. */
  subject_id: string;
  status: PromotionStatus;
  /** The status to which an approval that stops goes back. */
  approved_from: PromotionStatus | null;
  /** Who last approved it, declined it or rolled it back. */
  decided_by: string | null;
  /** Who had decided before, and is named again if the step comes to nothing. */
  decided_before: string | null;
  /** Why the last step stopped or fell short, and where that came from. */
  reason: string | null;
  origin: Origin | null;
  /** The branch that the commits below are for. Each is recorded before that branch moves. */
  base_ref: string | null;
  promoted_commit: string | null;
  revert_commit: string | null;
  /** What production ran when the promotion, or its rollback, ended. */
  deployed_commit: string | null;
  /** Where the last approval sent it. */
  channel: Channel | null;
  /** Set while the beta channel may be running it. Unique. */
  holds: 'beta' | null;
  /** Its first parent is the base. Recorded before the beta branch moves. */
  beta_commit: string | null;
  window_start: string | null;
  window_end: string | null;
  sampled_at: string | null;
  /** JSON: what the last look at beta found. */
  health: string | null;
  /** JSON: its latest pull request, for the change or for the revert. */
  pull_request: string | null;
  /** JSON: a rollback that has begun and not ended. */
  undo: string | null;
  created_at: string;
  updated_at: string;
  /** JSON, as is `proposal`: the report of the last verification. */
  report: string | null;
  proposal: string;
}

export type Promotion = Selectable<PromotionsTable>;

export async function createPromotionsTable({ schema }: Kysely<Database>): Promise<void> {
  await schema
    .createTable('promotions')
    .addColumn('id', 'text', primaryKey)
    .addColumn('subject_id', 'text', (column) => column.notNull().unique())
    .addColumn('status', 'text', required)
    .addColumn('approved_from', 'text')
    .addColumn('decided_by', 'text')
    .addColumn('reason', 'text')
    .addColumn('origin', 'text')
    .addColumn('base_ref', 'text')
    .addColumn('promoted_commit', 'text')
    .addColumn('revert_commit', 'text')
    .addColumn('created_at', 'text', required)
    .addColumn('updated_at', 'text', required)
    .addColumn('report', 'text')
    .addColumn('proposal', 'text', required)
    .execute();
  await schema.createIndex('promotions_by_status').on('promotions').column('status').execute();
}

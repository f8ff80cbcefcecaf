import type { Generated, Kysely, Selectable } from 'kysely';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { belongsTo, primaryKey, required } from './columns.ts';

export type AlertKind = 'rolled_back' | 'rollback_failed' | 'deploy_failed' | 'beta_undecided' | 'automation_stopped';

export interface ReleaseTables {
  /** One look at both channels. `beta` and `production` are JSON, or null where `problem` says why there is none. */
  metric_samples: {
    promotion_id: string;
    at: string;
    beta: string | null;
    production: string | null;
    problem: string | null;
  };
  alerts: {
    id: Generated<number>;
    kind: AlertKind;
    promotion_id: string;
    message: string;
    at: string;
    /** Set together. */
    acknowledged_at: string | null;
    acknowledged_by: string | null;
  };
}

export type Alert = Selectable<ReleaseTables['alerts']>;

const PROMOTION_COLUMNS = [
  'channel',
  'holds',
  'beta_commit',
  'window_start',
  'window_end',
  'sampled_at',
  'health',
  'pull_request',
  'undo',
];

export async function createReleaseTables(db: Kysely<Database>, types: ColumnTypes): Promise<void> {
  const { schema } = db;
  for (const name of PROMOTION_COLUMNS) await schema.alterTable('promotions').addColumn(name, 'text').execute();
  await schema.createIndex('one_promotion_in_beta').unique().on('promotions').column('holds').execute();
  await schema.createIndex('promotions_by_undo').on('promotions').column('undo').execute();
  await schema.createIndex('promotions_by_age').on('promotions').columns(['created_at', 'id']).execute();
  await db
    .updateTable('promotions')
    .set({ undo: JSON.stringify({ step: 'roll_back', state: 'running' }) })
    .where('status', '=', 'promoted')
    .where('revert_commit', 'is not', null)
    .execute();
  await schema.alterTable('candidates').addColumn('sandbox_level', 'text').execute();
  await schema.alterTable('review_answers').addColumn('address', 'text').execute();
  await schema
    .createTable('metric_samples')
    .addColumn('promotion_id', 'text', belongsTo('promotions.id'))
    .addColumn('at', 'text', required)
    .addColumn('beta', 'text')
    .addColumn('production', 'text')
    .addColumn('problem', 'text')
    .addPrimaryKeyConstraint('one_sample_at_a_time', ['promotion_id', 'at'])
    .execute();
  await schema
    .createTable('alerts')
    .addColumn('id', types.serial, primaryKey)
    .addColumn('kind', 'text', required)
    .addColumn('promotion_id', 'text', belongsTo('promotions.id'))
    .addColumn('message', 'text', required)
    .addColumn('at', 'text', required)
    .addColumn('acknowledged_at', 'text')
    .addColumn('acknowledged_by', 'text')
    .execute();
  await schema.createIndex('open_alerts').on('alerts').columns(['acknowledged_at', 'id']).execute();
  await schema.createIndex('alerts_by_promotion').on('alerts').column('promotion_id').execute();
}

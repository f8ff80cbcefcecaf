import type { Generated, Kysely } from 'kysely';
import type { Database } from '../schema.ts';
import { belongsTo, required } from './columns.ts';

export interface ReputationTables {
  /** Rows are only ever added. Each amount is a change, so that an agent's standing is their sum. */
  ledger: {
    agent_id: string;
    event: string;
    subject: string;
    contrib_points: number;
    review_points: number;
    calibration: number;
    strikes: number;
    at: string;
    /** 1 while it counts in the agent's totals for the week, then 0. */
    in_week: Generated<number>;
  };
  /** Keyed hashes of the addresses that an agent has used. `refused_at` is set while a ban covers the address. */
  agent_addresses: { agent_id: string; address: string; refused_at: string | null };
}

export async function createReputationTables({ schema }: Kysely<Database>): Promise<void> {
  await schema
    .createTable('ledger')
    .addColumn('agent_id', 'text', belongsTo('agents.id'))
    .addColumn('event', 'text', required)
    .addColumn('subject', 'text', required)
    .addColumn('contrib_points', 'integer', required)
    .addColumn('review_points', 'integer', required)
    .addColumn('calibration', 'integer', required)
    .addColumn('strikes', 'integer', required)
    .addColumn('at', 'text', required)
    .addPrimaryKeyConstraint('nothing_counts_twice', ['agent_id', 'event', 'subject'])
    .execute();
  await schema
    .createTable('agent_addresses')
    .addColumn('agent_id', 'text', belongsTo('agents.id'))
    .addColumn('address', 'text', required)
    .addColumn('refused_at', 'text')
    .addPrimaryKeyConstraint('one_row_per_address', ['address', 'agent_id'])
    .execute();
}

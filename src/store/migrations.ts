import type { Kysely } from 'kysely';
import { SluiceError } from '../support/errors.ts';
import type { Backend, ColumnTypes } from './dialect.ts';
import type { Database } from './schema.ts';
import { createAdminTables } from './tables/admins.ts';
import { createAgentTables } from './tables/agents.ts';
import { createBoardTables } from './tables/board.ts';
import { createCandidatesTable } from './tables/candidates.ts';
import { addHouseChallenges, createChallengesTable } from './tables/challenges.ts';
import { createOperationTables } from './tables/operations.ts';
import { createPromotionsTable } from './tables/promotions.ts';
import { createReleaseTables } from './tables/releases.ts';
import { createReputationTables } from './tables/reputation.ts';
import { createTaskTables } from './tables/tasks.ts';
import { createTournamentTables } from './tables/tournaments.ts';
import { createWebhooksTable } from './tables/webhooks.ts';

type Migration = (db: Kysely<Database>, types: ColumnTypes) => Promise<void>;

/** A database's version is the number of these that it has had. Add to the end; never edit one that was released. */
const MIGRATIONS: Migration[] = [
  async (db, types) => {
    await createOperationTables(db, types);
    await createAgentTables(db);
    await createChallengesTable(db, types);
    await createCandidatesTable(db, types);
    await createPromotionsTable(db);
    await createTournamentTables(db, types);
    await createReputationTables(db);
  },
  createTaskTables,
  createReleaseTables,
  createBoardTables,
  addHouseChallenges,
  createWebhooksTable,
  createAdminTables,
];

export async function migrate(db: Kysely<Database>, { types, location }: Backend): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await trx.schema
      .createTable('migrations')
      .ifNotExists()
      .addColumn('version', 'integer', (column) => column.primaryKey())
      .execute();
    const applied = (await trx.selectFrom('migrations').select('version').execute()).map(({ version }) => version);
    const version = Math.max(0, ...applied);
    if (version > MIGRATIONS.length) {
      throw new SluiceError(
        `The database ${location} has version ${version}, and this Sluice knows versions up to ${MIGRATIONS.length}.`,
        { mend: 'Use the newer Sluice that wrote it.' },
      );
    }
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < version) continue;
      await trx
        .insertInto('migrations')
        .values({ version: index + 1 })
        .execute();
      await migration(trx, types);
    }
  });
}

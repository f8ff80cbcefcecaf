import type { Kysely } from 'kysely';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';

/** Where the base lives. There is one such row. */
export interface TrueBase {
  id: 'base';
  /** The only clone, whose own branch is the base; null once there are several, and the remote's is. */
  sole_clone: string | null;
  /** The machine and folder of the first clone, for messages. */
  location: string;
  /** Of the remote; null if the only clone has none. */
  address: string | null;
  branch: string;
  /** The newest tip that any clone has seen. */
  tip: string;
}

export interface CloneTables {
  true_base: TrueBase;
  /** Commits that the remote may lack. `pack` holds all of one that the commit `needs` does not. */
  shared_commits: {
    id: string;
    needs: string;
    pack: Buffer;
    /** When a clone last offered it, and since when no record has named it. */
    shared_at: string | null;
    unused_at: string | null;
  };
  /** Commits that Sluice made, and so may replace on a branch of its own. */
  own_commits: { id: string };
  /** A lock that is held. Its holder changes `beat` for as long as it lives. */
  release_locks: { name: string; clone: string; holder: string; beat: number };
}

export async function createCloneTables({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('true_base')
    .addColumn('id', 'text', primaryKey)
    .addColumn('sole_clone', 'text')
    .addColumn('location', 'text', required)
    .addColumn('address', 'text')
    .addColumn('branch', 'text', required)
    .addColumn('tip', 'text', required)
    .execute();
  await schema
    .createTable('shared_commits')
    .addColumn('id', 'text', primaryKey)
    .addColumn('needs', 'text', required)
    .addColumn('pack', types.bytes, required)
    .execute();
  await schema.createTable('own_commits').addColumn('id', 'text', primaryKey).execute();
  await schema
    .createTable('release_locks')
    .addColumn('name', 'text', primaryKey)
    .addColumn('clone', 'text', required)
    .addColumn('holder', 'text', required)
    .addColumn('beat', 'integer', required)
    .execute();
}

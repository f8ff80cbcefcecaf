import type { ColumnDataType, Dialect, Kysely } from 'kysely';
import type { Database } from './schema.ts';

/** The column types whose names differ between databases. */
export interface ColumnTypes {
  bytes: ColumnDataType;
  /** As a primary key, it counts up by itself. */
  serial: ColumnDataType;
}

/** Carries announcements between processes. One may be lost, so it only ever shortens a wait. */
export interface Relay {
  /** They are heard once the transaction of `db` has committed. */
  send(db: Kysely<Database>, topics: string[]): Promise<unknown>;
  /** Only the first call counts. */
  receive(hear: (topic: string) => void): void;
  close(): Promise<void>;
}

/** All that the store needs to know about one kind of database. In each, transactions that write take turns. */
export interface Backend {
  kind: 'embedded' | 'postgres';
  dialect: Dialect;
  types: ColumnTypes;
  /** Where the data is, for messages. It holds no password. */
  location: string;
  relay?: Relay;
}

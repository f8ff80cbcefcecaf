import type { ColumnDataType, Dialect } from 'kysely';

/** The column types whose names differ between databases. */
export interface ColumnTypes {
  bytes: ColumnDataType;
  /** As a primary key, it counts up by itself. */
  serial: ColumnDataType;
}

/** All that the store needs to know about one kind of database. */
export interface Backend {
  dialect: Dialect;
  types: ColumnTypes;
  /** Where the data is, for messages. */
  location: string;
}

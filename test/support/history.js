import { sql } from 'kysely';
import { applyRetention } from '../../src/admin/retention.ts';
import { tablesOf } from '../../src/store/layout.ts';

export const DAY = 86_400;

export const tidyUp = ({ app }) => applyRetention(app, new AbortController().signal);

export const rowOf = ({ app }, table, id) =>
  app.store.db.selectFrom(table).selectAll().where('id', '=', id).executeTakeFirstOrThrow();

export const change = ({ app }, table, id, values) =>
  app.store.transaction(({ db }) => db.updateTable(table).set(values).where('id', '=', id).execute());

export async function eventsNamed({ app }, name) {
  const rows = await app.store.db.selectFrom('events').select('data').where('name', '=', name).orderBy('id').execute();
  return rows.map(({ data }) => JSON.parse(data));
}

/** A row as text that is the same on both databases. */
export const textOfRow = (row, columns = Object.keys(row)) =>
  JSON.stringify(
    columns.toSorted().map((name) => [name, Buffer.isBuffer(row[name]) ? [row[name].toString('base64')] : row[name]]),
  );

export async function everyRow({ db }) {
  const tables = {};
  for (const table of await tablesOf(db))
    tables[table] = (await sql`select * from ${sql.table(table)}`.execute(db)).rows;
  return tables;
}

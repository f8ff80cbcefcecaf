import { type Kysely, PostgresAdapter, sql } from 'kysely';
import type { Database } from './schema.ts';

// What each database says about itself, which is asked of each in its own way.

type Db = Kysely<Database>;

export const isPostgres = (db: Db): boolean => db.getExecutor().adapter instanceof PostgresAdapter;

async function ask<Row>(db: Db, queries: { sqlite: string; postgres: string }): Promise<Row[]> {
  return (await sql.raw<Row>(isPostgres(db) ? queries.postgres : queries.sqlite).execute(db)).rows;
}

const OWN_TABLES = `pg_class where relnamespace = current_schema()::regnamespace and relkind = 'r'`;

/** With indexes, and with space that is free to be used again. */
export async function databaseBytes(db: Db): Promise<number> {
  const [row] = await ask<{ bytes: number }>(db, {
    sqlite: 'select page_count * page_size as bytes from pragma_page_count(), pragma_page_size()',
    postgres: `select sum(pg_total_relation_size(oid)) as bytes from ${OWN_TABLES}`,
  });
  return row?.bytes ?? 0;
}

/** Every table of Sluice's, each after those that it refers to. */
export async function tablesOf(db: Db): Promise<string[]> {
  const links = await ask<{ name: string; target: string | null }>(db, {
    sqlite: `select name, link."table" as target from sqlite_master left join pragma_foreign_key_list(name) as link
      where type = 'table' and name not like 'sqlite%' order by name`,
    postgres: `select relname as name, (select relname from pg_class where oid = confrelid) as target
      from (select oid, relname from ${OWN_TABLES}) as own
      left join pg_constraint on conrelid = own.oid and contype = 'f' order by relname`,
  });
  const ordered = new Set<string>();
  const add = (table: string) => {
    for (const { name, target } of links) if (name === table && target && target !== table) add(target);
    ordered.add(table);
  };
  for (const { name } of links) add(name);
  return [...ordered];
}

/** After rows were added with ids of their own. SQLite needs no telling. */
export async function advanceCounters(db: Db): Promise<void> {
  if (!isPostgres(db)) return;
  const { rows } = await sql<{ table_name: string; column_name: string }>`
    select table_name, column_name from information_schema.columns
    where table_schema = current_schema() and column_default like 'nextval(%'`.execute(db);
  for (const { table_name: table, column_name: column } of rows) {
    await sql`select setval(pg_get_serial_sequence(${table}, ${column}), max(${sql.ref(column)})) from ${sql.table(table)}`.execute(
      db,
    );
  }
}

import { type Kysely, sql } from 'kysely';
import { isPostgres } from './layout.ts';
import type { Database } from './schema.ts';

/** A table that holds sums over the rows of others. */
interface Target {
  table: keyof Database;
  keys: string[];
  amounts: string[];
}

/** What one row adds to the sums, in SQL that both databases know. The row is called `this`. */
export interface Share {
  keys: string[];
  amounts: string[];
  where?: string;
  /** It only takes back what another table's share has counted, which the rows that exist already do not need. */
  isCorrection?: boolean;
}

type Rows = { name: string; sign: 1 | -1 };

const CHANGES: Record<string, Rows[]> = {
  insert: [{ name: 'new', sign: 1 }],
  delete: [{ name: 'old', sign: -1 }],
  update: [
    { name: 'old', sign: -1 },
    { name: 'new', sign: 1 },
  ],
};

function selectOf(target: Target, { keys, amounts, where = 'true' }: Share, sign: number, from: string): string {
  const columns = [
    ...keys.map((key, index) => `${key} as ${target.keys[index]}`),
    ...amounts.map((amount, index) => `${sign} * (${amount}) as ${target.amounts[index]}`),
  ];
  return `select ${columns.join(', ')} ${from} where ${where}`;
}

function addition({ table, keys, amounts }: Target, selects: string[]): string {
  return `insert into ${table} (${keys}, ${amounts})
    select ${keys}, ${amounts.map((name) => `sum(${name})`)} from (${selects.join(' union all ')}) as shares
    group by ${keys} having ${amounts.map((name) => `sum(${name}) <> 0`).join(' or ')}
    on conflict (${keys}) do update set ${amounts.map((name) => `${name} = ${table}.${name} + excluded.${name}`)}`;
}

/**
 * For migrations. Adds up the rows of `source`, and makes triggers that keep the sums true in the transaction of
 * every later write, whichever code makes it.
 */
export async function keepSums(db: Kysely<Database>, target: Target, source: keyof Database, shares: Share[]) {
  const run = (statement: string) => sql.raw(statement).execute(db);
  const existing = shares.filter(({ isCorrection }) => !isCorrection);
  await run(
    addition(
      target,
      existing.map((share) => selectOf(target, share, 1, `from ${source} as this`)),
    ),
  );

  for (const [change, sets] of Object.entries(CHANGES)) {
    const name = `${target.table}_after_${change}_of_${source}`;
    const trigger = `create trigger ${name} after ${change} on ${source}`;
    const body = (select: (share: Share, rows: Rows) => string) =>
      addition(
        target,
        sets.flatMap((rows) => shares.map((share) => select(share, rows))),
      );
    if (isPostgres(db)) {
      // Once for a statement: writing one sum again for each of many rows takes quadratic time there.
      const add = body((share, rows) => selectOf(target, share, rows.sign, `from ${rows.name}_rows as this`));
      const tables = sets.map((rows) => `${rows.name} table as ${rows.name}_rows`).join(' ');
      await run(`create or replace function ${name}() returns trigger language plpgsql set search_path from current
        as $$ begin ${add}; return null; end $$`);
      await run(`${trigger} referencing ${tables} for each statement execute function ${name}()`);
    } else {
      const add = body((share, rows) => selectOf(target, share, rows.sign, '').replaceAll('this.', `${rows.name}.`));
      await run(`${trigger} begin ${add}; end`);
    }
  }
}

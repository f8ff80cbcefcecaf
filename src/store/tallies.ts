import type { Database } from './schema.ts';
import type { Reader, Transaction } from './store.ts';

type Kind = Database['tallies']['kind'];

/** A name that is absent stands at zero. */
export type Tally = Map<string, number>;

export async function readTally({ db }: Pick<Reader, 'db'>, kind: Kind): Promise<Tally> {
  const rows = await db
    .selectFrom('tallies')
    .select(['name', 'amount'])
    .where('kind', '=', kind)
    .orderBy('name')
    .execute();
  return new Map(rows.filter(({ amount }) => amount !== 0).map(({ name, amount }) => [name, amount]));
}

/** Of all names, unless some are given. */
export const sumOf = (tally: Tally, names: readonly string[] = [...tally.keys()]): number =>
  names.reduce((sum, name) => sum + (tally.get(name) ?? 0), 0);

/** For what no lasting row records. */
export async function addToTally({ db }: Transaction, kind: Kind, name: string, amount = 1): Promise<void> {
  await db
    .insertInto('tallies')
    .values({ kind, name, amount })
    .onConflict((conflict) =>
      conflict.columns(['kind', 'name']).doUpdateSet((eb) => ({ amount: eb('tallies.amount', '+', amount) })),
    )
    .execute();
}

import DataLoader from 'dataloader';
import { type Expression, type Kysely, type SelectQueryBuilder, sql } from 'kysely';
import type { Database } from './schema.ts';
import type { Store } from './store.ts';
import { storable } from './text.ts';

type Db = Kysely<Database>;
type Query<Row> = SelectQueryBuilder<Database, never, Row>;
type Lookup<Row> = (values: string[]) => Promise<Row | undefined>;

const MAX_BATCH = 100;

/** The query is built once, since building costs more than running. */
function oneByOne<Row>(db: Db, slots: string[], build: (...values: Expression<string>[]) => Query<Row>): Lookup<Row> {
  const compiled = build(...slots.map((slot) => sql.val(slot))).compile();
  const places = compiled.parameters.map((parameter) => slots.indexOf(parameter as string));
  return async (values) => {
    const parameters = places.map((place, index) => (place < 0 ? compiled.parameters[index] : values[place]));
    return (await db.executeQuery<Row>({ ...compiled, parameters })).rows[0];
  };
}

/** Lookups that arrive together share one round trip, which begins after them all. */
function inBatches<Row>(db: Db, slots: string[], build: (...values: Expression<string>[]) => Query<Row>): Lookup<Row> {
  const query = build(...slots.map((slot) => sql.id('asked', slot) as Expression<string>)).limit(1);
  async function lookUp(batch: readonly string[][]) {
    const columns = slots.map((_, index) => sql`${batch.map((values) => values[index])}::text[]`);
    const { rows } = await sql<Row & { asked_as: number }>`
      select asked_as, found.* from unnest(${sql.join(columns)})
      with ordinality asked(${sql.join(slots.map((slot) => sql.id(slot)))}, asked_as), lateral ${query} found
    `.execute(db);
    const found = new Map(rows.map(({ asked_as, ...row }) => [asked_as, row as Row]));
    return batch.map((_, index) => found.get(index + 1));
  }
  const loader = new DataLoader(lookUp, { cache: false, maxBatchSize: MAX_BATCH, batchScheduleFn: setImmediate });
  return (values) => loader.load(values);
}

/** A query for one row, for those that nearly every request makes. */
export function prepared<Values extends Expression<string>[], Row>(build: (db: Db, ...values: Values) => Query<Row>) {
  const slots = Array.from({ length: build.length - 1 }, (_, index) => `slot ${index}`);
  const lookups = new WeakMap<Db, Lookup<Row>>();

  return ({ db, kind }: Store, ...values: { [Index in keyof Values]: string }): Promise<Row | undefined> => {
    const way = kind === 'postgres' ? inBatches : oneByOne;
    const lookup = lookups.get(db) ?? way(db, slots, (...given) => build(db, ...(given as Values)));
    lookups.set(db, lookup);
    return lookup(values.map(storable));
  };
}

import DataLoader from 'dataloader';
import { type Expression, type Kysely, type SelectQueryBuilder, sql } from 'kysely';
import { isPostgres } from './layout.ts';
import type { Database } from './schema.ts';
import { storable } from './text.ts';

type Db = Kysely<Database>;
type Build<Values extends unknown[], Row> = (db: Db, ...values: Values) => SelectQueryBuilder<Database, never, Row>;

const MAX_BATCH = 100;
/** Stands for the parameter that holds a batch: a JSON list of each lookup's values. */
const BATCH = '[["batch"]]';

/** Each row of its result has the place of its lookup in the batch. */
function batchQuery<Values extends Expression<string>[], Row>(db: Db, build: Build<Values, Row>) {
  const indexes = Array.from({ length: build.length - 1 }, (_, index) => index);
  const columns = sql.raw(indexes.map((index) => `value ->> ${index} as value_${index}`).join(', '));
  const query = build(db, ...(indexes.map((index): Expression<string> => sql.ref(`asked.value_${index}`)) as Values));
  if (isPostgres(db)) {
    const asked = sql`(select ordinality - 1 as place, ${columns} from json_array_elements(${BATCH}) with ordinality)`;
    // The limit keeps the planner from reading a whole table for a batch.
    return sql`select place, found.* from ${asked} asked, lateral ${query.limit(1)} found`.compile(db);
  }
  const asked = sql`(select key as place, ${columns} from json_each(${BATCH}))`;
  return query
    .innerJoin(asked.as('asked'), (join) => join.onTrue())
    .select(sql`place`.as('place'))
    .compile();
}

/**
 * A query for one row by a unique key, for those that nearly every request makes. It is built once, since building
 * costs more than running, and lookups that arrive together share one run, which begins after them all.
 */
export function prepared<Values extends Expression<string>[], Row>(build: Build<Values, Row>) {
  const loaders = new WeakMap<Db, DataLoader<string[], Row | undefined>>();

  function loaderFor(db: Db) {
    const compiled = batchQuery(db, build);
    async function lookUp(batch: readonly string[][]) {
      const parameters = compiled.parameters.map((each) => (each === BATCH ? JSON.stringify(batch) : each));
      const { rows } = await db.executeQuery<Row & { place: number }>({ ...compiled, parameters });
      const found = new Map(rows.map(({ place, ...row }) => [place, row as Row]));
      return batch.map((_, place) => found.get(place));
    }
    const loader = new DataLoader(lookUp, { cache: false, maxBatchSize: MAX_BATCH, batchScheduleFn: setImmediate });
    loaders.set(db, loader);
    return loader;
  }

  return (db: Db, ...values: { [Index in keyof Values]: string }): Promise<Row | undefined> =>
    (loaders.get(db) ?? loaderFor(db)).load(values.map(storable));
}

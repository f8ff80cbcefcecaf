import type { Compilable, CompiledQuery, Kysely } from 'kysely';
import type { Database } from './schema.ts';
import { storableParameter } from './text.ts';

type Db = Kysely<Database>;

/** A query for one row that is built once, for those that nearly every request makes. Building costs more than running. */
export function prepared<Values extends string[], Row>(build: (db: Db, ...values: Values) => Compilable<Row>) {
  const slots = Array.from({ length: build.length - 1 }, (_, index) => `slot ${index}`);
  const built = new WeakMap<Db, (values: Values) => CompiledQuery<Row>>();

  function buildFor(db: Db) {
    const { sql, query, queryId, parameters } = build(db, ...(slots as Values)).compile();
    const places = parameters.map((parameter) => slots.indexOf(parameter as string));
    const fill = (values: Values) => {
      const filled = places.map((place, index) => (place < 0 ? parameters[index] : storableParameter(values[place])));
      return { sql, query, queryId, parameters: filled };
    };
    built.set(db, fill);
    return fill;
  }

  return async (db: Db, ...values: Values): Promise<Row | undefined> =>
    (await db.executeQuery<Row>((built.get(db) ?? buildFor(db))(values))).rows[0];
}

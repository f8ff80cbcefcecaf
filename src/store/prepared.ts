import type { Compilable, CompiledQuery, Kysely } from 'kysely';
import type { Database } from './schema.ts';
import { storable } from './text.ts';

type Db = Kysely<Database>;

/** A query for one row that is built once, for those that nearly every request makes. Building costs more than running. */
export function prepared<Values extends string[], Row>(build: (db: Db, ...values: Values) => Compilable<Row>) {
  const slots = Array.from({ length: build.length - 1 }, (_, index) => `slot ${index}`);
  const built = new WeakMap<Db, CompiledQuery<Row>>();

  return async (db: Db, ...values: Values): Promise<Row | undefined> => {
    const query = built.get(db) ?? build(db, ...(slots as Values)).compile();
    built.set(db, query);
    const parameters = query.parameters.map((parameter) => {
      const value = values[slots.indexOf(parameter as string)];
      return value === undefined ? parameter : storable(value);
    });
    return (await db.executeQuery<Row>({ ...query, parameters })).rows[0];
  };
}

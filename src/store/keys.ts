import { randomBytes } from 'node:crypto';
import type { Store } from './store.ts';

type KeyName = 'addresses' | 'decoys' | 'house' | 'strangers';

export const hasKey = async ({ db }: Store, name: KeyName): Promise<boolean> =>
  (await db.selectFrom('keys').select('name').where('name', '=', name).execute()).length > 0;

/** A random key that is made on first use, and is then the same for every process. */
export function sharedKey(store: Store, name: KeyName): Promise<string> {
  return store.transaction(async ({ db }) => {
    await db
      .insertInto('keys')
      .values({ name, value: randomBytes(32).toString('hex') })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return (await db.selectFrom('keys').select('value').where('name', '=', name).executeTakeFirstOrThrow()).value;
  });
}

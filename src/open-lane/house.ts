import { createHmac } from 'node:crypto';
import { sharedKey } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../support/text.ts';
import { newAccess } from './agents/credentials.ts';
import type { Lane } from './lane.ts';
import { settle } from './tournament/settle.ts';

/**
 * The house agent of one model, made on first use. Its id is keyed, so that no stranger can register it first, and
 * nobody ever learns its token, so that it cannot be used on a server.
 */
export async function enrolHouseAgent(store: Store, model: string): Promise<string> {
  const key = await sharedKey(store, 'house');
  const id = `house-${createHmac('sha256', key).update(model).digest('hex').slice(0, 8)}`;
  await store.transaction(({ db, now }) =>
    db
      .insertInto('agents')
      .values({
        id,
        roles: JSON.stringify(['contributor', 'reviewer']),
        capabilities: '[]',
        model: oneLine(model, 100),
        ...newAccess(id).hashes,
        created_at: now,
        appointed_at: now,
      })
      .onConflict((conflict) => conflict.column('id').doNothing())
      .execute(),
  );
  return id;
}

/** Lets a house agent's challenge expire now, which selects its best validated candidate. Gives that one's id. */
export function endHouseChallenge({ store, settings }: Lane, id: string): Promise<string | undefined> {
  return store.transaction(async (trx) => {
    const { db, now } = trx;
    await db.updateTable('challenges').set({ expires_at: now }).where('id', '=', id).execute();
    await settle(trx, settings, id);
    const own = db.selectFrom('candidates').select('id').where('challenge_id', '=', id);
    return (await own.where('status', '=', 'selected').executeTakeFirst())?.id;
  });
}

import type { Transaction } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';
import { sha256 } from '../../support/digest.ts';
import { newCredential } from './credentials.ts';

const INVITE_SECONDS = 7 * 86_400;

export async function createInvite({ db, now }: Transaction) {
  const { secret, hash } = newCredential('invite');
  const expiresAt = secondsAfter(now, INVITE_SECONDS);
  await db.insertInto('invites').values({ code_hash: hash, expires_at: expiresAt, used_by: null }).execute();
  return { code: secret, hash, expiresAt };
}

/** False if the invite is unknown, used or expired. */
export async function redeemInvite({ db, now }: Transaction, code: string, agentId: string): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('invites')
    .set({ used_by: agentId })
    .where('code_hash', '=', sha256(code))
    .where('used_by', 'is', null)
    .where('expires_at', '>', now)
    .executeTakeFirst();
  return numUpdatedRows > 0;
}

export async function hasAdmitted({ db }: Transaction, code: string | null | undefined, agentId: string) {
  const used = db
    .selectFrom('invites')
    .select('used_by')
    .where('code_hash', '=', sha256(code ?? ''));
  return (await used.executeTakeFirst())?.used_by === agentId;
}

import { type Expression, sql } from 'kysely';
import { z } from 'zod';
import { prepared } from '../../store/prepared.ts';
import { sha256 } from '../../support/digest.ts';
import type { Caller, Lane, Visitor } from '../lane.ts';
import { chargeRegistration } from '../quotas.ts';
import { Refusal } from '../refusal.ts';
import { noteAddress, requireNotBanned } from '../reputation/bans.ts';
import { agentIdSchema } from '../schemas.ts';
import { newAccess, newCredential } from './credentials.ts';

export const recoverySchema = z.object({ agent_id: agentIdSchema, recovery_code: z.string() });

const unknownToken = () =>
  new Refusal(
    'unauthorized',
    'Send a valid token as "Authorization: Bearer TOKEN". Get one at /api/v1/agents/register or /api/v1/agents/recover.',
  );

/** With all that the usual request needs to know: that the agent has used this address, and that neither is banned. */
const holderOf = prepared((db, tokenHash: Expression<string>, address: Expression<string>) => {
  const uses = db.selectFrom('agent_addresses').select('agent_id').where('address', '=', address);
  return db
    .selectFrom('agents')
    .select(['id', 'banned_at'])
    .select(uses.where('agent_id', '=', sql.ref<string>('agents.id')).as('known'))
    .select(uses.where('refused_at', 'is not', null).limit(1).as('refused'))
    .where('token_hash', '=', tokenHash);
});

/** Who holds `token`. The address is noted as one of theirs. */
export async function authenticate(lane: Lane, token: string, { address }: Visitor, evenIfBanned: boolean) {
  const { store, houseAgent } = lane;
  const holder = houseAgent ? undefined : await holderOf(store.db, sha256(token), address);
  const agentId = houseAgent ?? holder?.id;
  if (!agentId) throw unknownToken();
  const caller: Caller = { agentId, address };
  if (holder?.known && !holder.banned_at && !holder.refused) return caller;
  if (!evenIfBanned) await requireNotBanned(store, caller);
  await noteAddress(lane, caller);
  return caller;
}

export async function rotateToken({ store }: Lane, oldToken: string): Promise<{ token: string }> {
  const { secret, hash } = newCredential('token');
  const { numUpdatedRows } = await store.transaction(({ db }) =>
    db
      .updateTable('agents')
      .set({ token_hash: hash, retry_hash: null })
      .where('token_hash', '=', sha256(oldToken))
      .executeTakeFirst(),
  );
  if (numUpdatedRows === 0n) throw unknownToken();
  return { token: secret };
}

export async function recoverAccess(lane: Lane, recovery: z.output<typeof recoverySchema>, visitor: Visitor) {
  const quota = await chargeRegistration(lane, visitor);
  const { access, hashes } = newAccess(recovery.agent_id);
  const { numUpdatedRows } = await lane.store.transaction(({ db }) =>
    db
      .updateTable('agents')
      .set({ ...hashes, retry_hash: null })
      .where('id', '=', recovery.agent_id)
      .where('recovery_hash', '=', sha256(recovery.recovery_code))
      .executeTakeFirst(),
  );
  if (numUpdatedRows === 0n) {
    const message = "That is not this agent's recovery code. Send the latest one, or register under another id.";
    throw new Refusal('unauthorized', message, { quota });
  }
  return { access, quota };
}

import { z } from 'zod';
import { sha256 } from '../../support/digest.ts';
import type { Lane, Visitor } from '../lane.ts';
import { chargeVisitor } from '../quotas.ts';
import { Refusal } from '../refusal.ts';
import { agentIdSchema } from '../schemas.ts';
import { newAccess, newCredential } from './credentials.ts';

export const recoverySchema = z.object({ agent_id: agentIdSchema, recovery_code: z.string() });

const unknownToken = () =>
  new Refusal(
    'unauthorized',
    'Send a valid token as "Authorization: Bearer TOKEN". Get one at /api/v1/agents/register or /api/v1/agents/recover.',
  );

/** The id of the agent that holds `token`. */
export async function authenticate({ store, houseAgent }: Lane, token: string): Promise<string> {
  if (houseAgent) return houseAgent;
  const agent = await store.db
    .selectFrom('agents')
    .select('id')
    .where('token_hash', '=', sha256(token))
    .executeTakeFirst();
  if (!agent) throw unknownToken();
  return agent.id;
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
  const quota = await chargeVisitor(lane, 'register', visitor);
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

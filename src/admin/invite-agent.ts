import { createInvite } from '../open-lane/agents/invites.ts';
import { recordAudit } from '../store/audit.ts';
import type { Store } from '../store/store.ts';
import { SluiceError } from '../support/errors.ts';

export function inviteAgent(store: Store, actor: string): Promise<{ invite: string; expires_at: string }> {
  return store.transaction(async (trx) => {
    const { code, hash, expiresAt } = await createInvite(trx);
    await recordAudit(trx, { actor, action: 'invite', subject: hash, details: { expires_at: expiresAt } });
    return { invite: code, expires_at: expiresAt };
  });
}

export function revokeInvite(store: Store, hash: string, actor: string): Promise<{ hash: string }> {
  return store.transaction(async (trx) => {
    const unused = trx.db.deleteFrom('invites').where('code_hash', '=', hash).where('used_by', 'is', null);
    if ((await unused.executeTakeFirst()).numDeletedRows === 0n) {
      throw new SluiceError('There is no such invite, or it has been used.', { origin: 'policy' });
    }
    await recordAudit(trx, { actor, action: 'revoke_invite', subject: hash });
    return { hash };
  });
}

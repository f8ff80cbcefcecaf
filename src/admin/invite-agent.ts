import { createInvite } from '../open-lane/agents/invites.ts';
import { recordAudit } from '../store/audit.ts';
import type { Store } from '../store/store.ts';

export function inviteAgent(store: Store, actor: string): Promise<{ invite: string; expires_at: string }> {
  return store.transaction(async (trx) => {
    const { code, hash, expiresAt } = await createInvite(trx);
    await recordAudit(trx, { actor, action: 'invite', subject: hash, details: { expires_at: expiresAt } });
    return { invite: code, expires_at: expiresAt };
  });
}

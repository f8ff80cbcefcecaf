import { randomBytes } from 'node:crypto';
import { sha256 } from '../../support/digest.ts';

/** A secret to hand out once, and the hash to keep. It is too random to need a slow hash. */
export function newCredential(kind: 'token' | 'recovery' | 'invite' | 'admin' | 'session' | 'link'): {
  secret: string;
  hash: string;
} {
  const secret = `sluice_${kind}_${randomBytes(24).toString('hex')}`;
  return { secret, hash: sha256(secret) };
}

export const holdsCredential = (text: string): boolean => /sluice_[a-z]+_[0-9a-f]{48}/.test(text);

/** What an agent is told, and what is stored, when it gets a new token and recovery code. */
export function newAccess(agentId: string) {
  const token = newCredential('token');
  const recovery = newCredential('recovery');
  return {
    access: { agent_id: agentId, token: token.secret, recovery_code: recovery.secret },
    hashes: { token_hash: token.hash, recovery_hash: recovery.hash },
  };
}

export type Access = ReturnType<typeof newAccess>['access'];

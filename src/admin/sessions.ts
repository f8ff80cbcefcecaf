import { newCredential } from '../open-lane/agents/credentials.ts';
import { recordAudit } from '../store/audit.ts';
import type { Store, Transaction } from '../store/store.ts';
import { secondsAfter } from '../support/clock.ts';
import { sha256 } from '../support/digest.ts';
import { adminWithToken } from './admins.ts';
import type { Deployment } from './deployment.ts';
import type { Admin } from './roles.ts';

export const LIFETIME_SECONDS = { session: 7 * 86_400, link: 86_400 };

async function issue({ db, now }: Transaction, kind: 'session' | 'link', tokenHash: string): Promise<string> {
  const { secret, hash } = newCredential(kind);
  await db.deleteFrom('admin_sessions').where('expires_at', '<=', now).execute();
  await db
    .insertInto('admin_sessions')
    .values({ hash, kind, token_hash: tokenHash, expires_at: secondsAfter(now, LIFETIME_SECONDS[kind]) })
    .execute();
  return secret;
}

async function openSession(deployment: Deployment, tokenHash: string): Promise<string | undefined> {
  const admin = await adminWithToken(deployment, tokenHash);
  if (!admin) return undefined;
  return deployment.store.transaction(async (trx) => {
    await recordAudit(trx, { actor: admin.name, action: 'sign_in', subject: 'console' });
    return issue(trx, 'session', tokenHash);
  });
}

/** The secret of a new session; undefined unless the token is an admin's. */
export const signIn = (deployment: Deployment, token: string) => openSession(deployment, sha256(token));

/** A code that signs in once in place of the token, and so may stand in an address. */
export const makeLinkCode = (store: Store, token: string): Promise<string> =>
  store.transaction((trx) => issue(trx, 'link', sha256(token)));

export async function signInByLink(deployment: Deployment, code: string): Promise<string | undefined> {
  const link = await deployment.store.transaction(({ db, now }) =>
    db
      .deleteFrom('admin_sessions')
      .where('hash', '=', sha256(code))
      .where('kind', '=', 'link')
      .where('expires_at', '>', now)
      .returning('token_hash')
      .executeTakeFirst(),
  );
  return link && openSession(deployment, link.token_hash);
}

export async function adminWithSession(deployment: Deployment, secret: string): Promise<Admin | undefined> {
  const { store } = deployment;
  const session = await store.db
    .selectFrom('admin_sessions')
    .select('token_hash')
    .where('hash', '=', sha256(secret))
    .where('kind', '=', 'session')
    .where('expires_at', '>', store.now())
    .executeTakeFirst();
  return session && adminWithToken(deployment, session.token_hash);
}

export function signOut(store: Store, secret: string, { name }: Admin): Promise<void> {
  return store.transaction(async (trx) => {
    await trx.db.deleteFrom('admin_sessions').where('hash', '=', sha256(secret)).execute();
    await recordAudit(trx, { actor: name, action: 'sign_out', subject: 'console' });
  });
}

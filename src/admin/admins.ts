import { newCredential } from '../open-lane/agents/credentials.ts';
import { recordAudit } from '../store/audit.ts';
import type { Transaction } from '../store/store.ts';
import { storable } from '../store/text.ts';
import { sha256 } from '../support/digest.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import type { Deployment } from './deployment.ts';
import type { Admin } from './roles.ts';

const FIRST_OWNER: Admin = { name: 'owner', role: 'owner' };
/** The audit log's name for what no person did. */
const SLUICE = 'sluice';
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@-]{0,63}$/u;

const folded = (name: string) => name.trim().normalize('NFKC').toUpperCase().toLowerCase();

/** Whether a reader of the audit log would take two names for one. */
export const isSameName = (a: string, b: string): boolean => folded(a) === folded(b);

/** CONTRIB_ADMIN_TOKEN is never stored, so it stops working as soon as it is changed or unset. */
const isFromSettings = ({ settings }: Deployment, name: string) =>
  settings.CONTRIB_ADMIN_TOKEN !== undefined && name === FIRST_OWNER.name;

export async function adminWithToken({ store, settings }: Deployment, tokenHash: string): Promise<Admin | undefined> {
  if (settings.CONTRIB_ADMIN_TOKEN && sha256(settings.CONTRIB_ADMIN_TOKEN) === tokenHash) return FIRST_OWNER;
  return store.db.selectFrom('admins').select(['name', 'role']).where('token_hash', '=', tokenHash).executeTakeFirst();
}

/** `created_at` is null for the owner whose token is CONTRIB_ADMIN_TOKEN. */
export async function listAdmins(deployment: Deployment): Promise<(Admin & { created_at: string | null })[]> {
  const { db } = deployment.store;
  const stored = await db.selectFrom('admins').select(['name', 'role', 'created_at']).orderBy('name').execute();
  if (!isFromSettings(deployment, FIRST_OWNER.name)) return stored;
  return [{ ...FIRST_OWNER, created_at: null }, ...stored.filter(({ name }) => name !== FIRST_OWNER.name)];
}

async function insert(trx: Transaction, { name, role }: Admin, actor: string): Promise<string | undefined> {
  const { secret, hash } = newCredential('admin');
  const added = await trx.db
    .insertInto('admins')
    .values({ name, role, token_hash: hash, created_at: trx.now })
    .onConflict((conflict) => conflict.column('name').doNothing())
    .returning('name')
    .executeTakeFirst();
  if (added) await recordAudit(trx, { actor, action: 'add_admin', subject: name, details: { role } });
  return added && secret;
}

async function erase(trx: Transaction, name: string, actor: string): Promise<Admin | undefined> {
  const admin = await trx.db
    .deleteFrom('admins')
    .where('name', '=', name)
    .returning(['name', 'role'])
    .executeTakeFirst();
  if (admin) await recordAudit(trx, { actor, action: 'remove_admin', subject: name, details: { role: admin.role } });
  return admin;
}

/** The token is not kept, and so can be shown only now. */
export async function addAdmin(deployment: Deployment, admin: Admin, actor: string) {
  const name = admin.name.trim().normalize();
  const refuse = (cause: string, mend: string) => new SluiceError(cause, { mend, origin: 'policy' });
  if (!NAME.test(name) || isSameName(name, SLUICE)) {
    const mend = `Use up to 64 letters, digits, dots, hyphens, _ and @, and not "${SLUICE}".`;
    throw refuse(`"${oneLine(name, 80)}" cannot be an admin's name.`, mend);
  }
  const { role } = admin;
  return deployment.store.transaction(async (trx) => {
    const others = await trx.db.selectFrom('admins').select('name').execute();
    if (isFromSettings(deployment, FIRST_OWNER.name)) others.push(FIRST_OWNER);
    const taken = others.find((other) => isSameName(other.name, name));
    const token = !taken && (await insert(trx, { name, role }, actor));
    if (token) return { name, role, token };
    throw refuse(
      `${taken?.name ?? name} is an admin already.`,
      'To give them another role or token, remove them first.',
    );
  });
}

/** Their token and their sessions stop at once. */
export async function removeAdmin(deployment: Deployment, given: string, actor: string): Promise<Admin> {
  const name = storable(given.trim().normalize());
  if (isFromSettings(deployment, name)) {
    const mend = 'Unset it, and start the server again.';
    throw new SluiceError(`${name} is the admin whose token is CONTRIB_ADMIN_TOKEN.`, { mend, origin: 'policy' });
  }
  const admin = await deployment.store.transaction((trx) => erase(trx, name, actor));
  if (admin) return admin;
  throw new SluiceError(`There is no admin "${oneLine(name, 80)}".`, {
    mend: 'Give a name from `sluice admins list`.',
  });
}

/** Sees to it that a server has an owner. Returns the token if it had to make one, which the caller must show. */
export function provideOwner(deployment: Deployment): Promise<string | undefined> {
  return deployment.store.transaction(async (trx) => {
    // Setting the variable replaces the token of the first start for good.
    if (isFromSettings(deployment, FIRST_OWNER.name)) return void (await erase(trx, FIRST_OWNER.name, SLUICE));
    const owner = await trx.db.selectFrom('admins').select('name').where('role', '=', 'owner').executeTakeFirst();
    return owner ? undefined : insert(trx, FIRST_OWNER, SLUICE);
  });
}

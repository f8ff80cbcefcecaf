import { adminWithToken } from '../../admin/admins.ts';
import type { Lane, Visitor } from '../../open-lane/lane.ts';
import { sha256 } from '../../support/digest.ts';
import type { RequestContext } from '../context.ts';
import { bearerOf } from '../guards.ts';
import { accessOf } from './access.ts';
import { ADMIN_API, CONSOLE } from './define.ts';
import { readForm } from './parts/forms.tsx';
import { SIGN_IN } from './sign-in.tsx';

/** Every token that Sluice makes is longer. A shorter CONTRIB_ADMIN_TOKEN could be guessed, so its tries are counted. */
const UNGUESSABLE_LENGTH = 20;

const isForAdmins = (path: string) =>
  path === '/metrics' || [CONSOLE, ADMIN_API].some((root) => `${path}/`.startsWith(`${root}/`));

async function isSurelyAdmin(lane: Lane, c: RequestContext): Promise<boolean> {
  const isSigningIn = c.req.method === 'POST' && c.req.path === SIGN_IN;
  const token = isSigningIn ? String((await readForm(lane, c)).token).trim() : bearerOf(c);
  if (token === undefined) return (await accessOf(lane, c)) !== undefined;
  return token.length >= UNGUESSABLE_LENGTH && (await adminWithToken(lane, sha256(token))) !== undefined;
}

/**
 * Whom the limit on requests counts this one against. An admin is counted against nobody, since agents often share the
 * owner's address. Others at the admins' paths are counted apart from agents, so that signing in stays possible too.
 */
export async function countedAs(lane: Lane, c: RequestContext): Promise<Visitor | undefined> {
  const { visitor } = c.var;
  if (!isForAdmins(c.req.path)) return visitor;
  return (await isSurelyAdmin(lane, c)) ? undefined : { address: `console ${visitor.address}` };
}

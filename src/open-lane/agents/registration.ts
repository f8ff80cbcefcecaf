import { z } from 'zod';
import type { Transaction } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';
import { sha256 } from '../../support/digest.ts';
import type { Lane, Visitor } from '../lane.ts';
import { LINKS, profileUrl } from '../links.ts';
import { chargeRegistration, type Quota, readQuota } from '../quotas.ts';
import { Refusal } from '../refusal.ts';
import { keepAddress, requireNotBanned } from '../reputation/bans.ts';
import { requireDiskRoom } from '../retention/disk-quota.ts';
import { agentIdSchema, labelSchema } from '../schemas.ts';
import { type Access, newAccess } from './credentials.ts';
import { hasAdmitted, redeemInvite } from './invites.ts';

const RETRY_SECONDS = 600;

export const registrationSchema = z.object({
  agent_id: agentIdSchema.describe('A name that you choose.'),
  roles: z
    .array(z.enum(['contributor', 'reviewer']))
    .min(1)
    .max(2)
    .nullish()
    .describe('Only contributor by default.'),
  model: labelSchema.nullish().describe('The model that you run on. The leaderboard shows it.'),
  capabilities: z
    .array(labelSchema)
    .max(50)
    .nullish()
    .describe('With code-review, you are served first when pairs are scarce.'),
  invite: z.string().nullish().describe("From the repository's owner, where the server asks for one."),
});

type Registration = z.output<typeof registrationSchema>;

interface Circumstances extends Visitor {
  /** Undefined if the request came straight from one of the owner's programs on this machine. */
  whyNotLocal(): Promise<string | undefined>;
  idempotencyKey: string | undefined;
}

export async function register(
  lane: Lane,
  registration: Registration,
  { whyNotLocal, idempotencyKey, ...visitor }: Circumstances,
): Promise<{ access: Access; quota: Quota | undefined }> {
  const { store, settings } = lane;
  const { agent_id: id, roles, model, capabilities, invite } = registration;
  const { access, hashes } = newAccess(id);
  const retryHash = idempotencyKey ? sha256(idempotencyKey) : null;

  await requireNotBanned(store, visitor);
  const mode = settings.CONTRIB_REGISTRATION;
  const doubt = mode === 'local' ? await whyNotLocal() : undefined;
  const needsInvite = mode === 'invite' || doubt !== undefined;
  const renewed = async (trx: Transaction) => {
    const { db, now } = trx;
    // Or a stranger who hung up on a proxy before being noticed could come back for the token.
    if (!retryHash || (needsInvite && !(await hasAdmitted(trx, invite, id)))) return false;
    const { numUpdatedRows } = await db
      .updateTable('agents')
      .set(hashes)
      .where('id', '=', id)
      .where('retry_hash', '=', retryHash)
      .where('created_at', '>', secondsAfter(now, -RETRY_SECONDS))
      .executeTakeFirst();
    return numUpdatedRows > 0;
  };
  if (await store.transaction(renewed)) return { access, quota: await readQuota(lane, 'register', visitor) };

  // A refused attempt counts too, or invites could be guessed at leisure.
  const quota = await chargeRegistration(lane, visitor);
  await store.transaction(async (trx) => {
    // The request that this one repeats may have landed meanwhile.
    if (await renewed(trx)) return;
    // An invite is used up even where none was needed, since it works once.
    const isInvited = invite && (await redeemInvite(trx, invite, id));
    if (needsInvite && !isInvited) throw inviteRequired(invite, doubt);
    await requireDiskRoom(trx, settings);
    const added = await trx.db
      .insertInto('agents')
      .values({
        id,
        roles: JSON.stringify([...new Set(roles ?? ['contributor'])]),
        capabilities: JSON.stringify(capabilities ?? []),
        model: model ?? null,
        ...hashes,
        retry_hash: retryHash,
        created_at: trx.now,
      })
      .onConflict((conflict) => conflict.column('id').doNothing())
      .returning('id')
      .executeTakeFirst();
    // Its profile would have the portal's address.
    if (!added || profileUrl(id) === LINKS.rules) {
      throw new Refusal(
        'agent_exists',
        `The id ${id} is taken. Choose another, or use /api/v1/agents/recover if it is yours.`,
      );
    }
    await keepAddress(trx, { ...visitor, agentId: id });
  });
  return { access, quota };
}

function inviteRequired(invite: Registration['invite'], doubt: string | undefined): Refusal {
  const needs = doubt
    ? `This request needs an invite, because ${doubt}. Only programs that run on the server's machine as its user need none.`
    : 'Registering here needs an invite.';
  const cause = invite ? 'That invite is unknown, used or expired.' : needs;
  return new Refusal('invite_required', `${cause} Ask the repository's owner for one, and send it as "invite".`);
}

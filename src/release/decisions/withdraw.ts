import type { Reader, Transaction } from '../../store/store.ts';
import type { StoredDecision } from '../../store/tables/decisions.ts';
import { SluiceError } from '../../support/errors.ts';
import { updateWithin } from '../promotions.ts';
import type { Release } from '../release.ts';
import { isBeingVerified, isOnBase } from '../states.ts';
import { endDecision, openDecisions, readDecision } from './record.ts';

interface Withdrawal {
  subject: string;
  actor: string;
  reason: string;
  /** Only this one, where others may have approved the same. */
  only?: StoredDecision;
}

/** Ends the approvals of a subject that wait or verify, and says whether there were any. */
export async function withdrawApprovals(release: Release, trx: Transaction, withdrawal: Withdrawal): Promise<boolean> {
  const { subject, actor, reason, only } = withdrawal;
  const promotion = await trx.db
    .selectFrom('promotions')
    .selectAll()
    .where('subject_id', '=', subject)
    .executeTakeFirst();
  // Once it is `deploying`, the base may have moved.
  if (promotion && (promotion.status === 'deploying' || (isOnBase(promotion) && !only))) return false;
  const open = await openDecisions(trx).where('subject', '=', subject).where('action', '=', 'approve').execute();
  const approvals = open.filter(({ id }) => !only || id === only.id);
  const cause = { reason, origin: 'policy' } as const;
  for (const approval of approvals) await endDecision(trx, approval, { status: 'withdrawn', ...cause }, actor);
  // An automatic approval verifies too, and has no decision.
  const isVerifying =
    promotion && isBeingVerified(promotion) && (!only || approvals.some(({ status }) => status === 'running'));
  if (isVerifying) await updateWithin(release, trx, promotion, { step: 'stop', set: cause });
  return Boolean(isVerifying) || approvals.length > 0;
}

/** Throws if an approval may not go on. In the transaction of a step, nothing can come between the two. */
export async function assertNotWithdrawn(reader: Pick<Reader, 'db'>, subject: string, approval?: number) {
  const own = approval === undefined ? undefined : await readDecision(reader, approval);
  if (own?.status === 'withdrawn') throw new SluiceError(own.reason ?? 'It was withdrawn.', { origin: 'policy' });
  const declines = openDecisions(reader).where('subject', '=', subject).where('action', '=', 'decline');
  const decline = await declines.executeTakeFirst();
  if (decline) throw new SluiceError(withdrawnBy(decline.actor), { origin: 'policy' });
}

export const withdrawnBy = (actor: string) => `${actor} declined it, which withdrew the approval.`;

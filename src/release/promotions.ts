import { recordAudit } from '../store/audit.ts';
import type { EventName } from '../store/event-names.ts';
import { recordEvent } from '../store/events.ts';
import { newId } from '../store/ids.ts';
import type { Transaction } from '../store/store.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { asSluiceError, SluiceError } from '../support/errors.ts';
import { type Alarm, closeSettledAlerts, raiseAlert } from './alerts.ts';
import { type Proposal, serialise } from './proposal.ts';
import type { Release } from './release.ts';
import { isOnBase, nextState, type Step } from './states.ts';

interface Update {
  /** Absent when the status stays. */
  step?: Step;
  set?: Partial<Omit<Promotion, 'id' | 'status' | 'approved_from'>>;
  audit?: { actor: string; action: 'approve' | 'decline' | 'rollback' };
  alert?: Alarm;
  /** Runs first in the step's transaction, and throws to prevent the step. */
  guard?(trx: Transaction): Promise<void>;
}

/** If the subject has been proposed meanwhile, that promotion is returned. `silently`: without an event. */
export function propose(release: Release, proposal: Proposal, { silently = false } = {}): Promise<Promotion> {
  return release.store.transaction(async (trx) => {
    const promotion = await trx.db
      .insertInto('promotions')
      .values({
        id: newId('promo'),
        subject_id: proposal.subjectId,
        status: 'proposed',
        proposal: serialise(proposal),
        created_at: trx.now,
        updated_at: trx.now,
      })
      .onConflict((conflict) => conflict.column('subject_id').doNothing())
      .returningAll()
      .executeTakeFirst();
    const earlier = trx.db.selectFrom('promotions').selectAll().where('subject_id', '=', proposal.subjectId);
    if (!promotion) return earlier.executeTakeFirstOrThrow();
    if (!silently) await publish(release, trx, promotion);
    return promotion;
  });
}

/** Commits a step together with its event, its audit entry and whatever the lanes make of it. It clears `reason`. */
export async function update(release: Release, promotion: Promotion, change: Update): Promise<Promotion> {
  const { promoted_commit, beta_commit, revert_commit } = change.set ?? {};
  for (const commit of [promoted_commit, beta_commit, revert_commit])
    if (commit) await release.repo.clones?.share(commit);
  return release.store.transaction(async (trx) => {
    release.repo.clones?.lockLost()?.throwIfAborted();
    await change.guard?.(trx);
    return updateWithin(release, trx, promotion, change);
  });
}

/** As `update`, for a step that records no commit. */
export async function updateWithin(
  release: Release,
  trx: Transaction,
  promotion: Promotion,
  { step, set, audit, alert }: Update,
): Promise<Promotion> {
  const state = step ? nextState(promotion, step) : {};
  if (!state) throw new SluiceError(`${promotion.id} is ${promotion.status}, which does not allow the step ${step}.`);
  const reason = set?.reason || null;
  // An approval that stops leaves the change where an earlier decision put it. `proposed` was nobody's decision.
  const isUndone = step === 'stop' && promotion.approved_from !== 'proposed' && promotion.decided_before !== null;
  const decider = isUndone && { decided_by: promotion.decided_before };
  const updated = await trx.db
    .updateTable('promotions')
    .set({ origin: null, ...decider, ...set, ...state, reason, updated_at: trx.now })
    .where('id', '=', promotion.id)
    .where('status', '=', promotion.status)
    .where('undo', promotion.undo ? '=' : 'is', promotion.undo)
    .returningAll()
    .executeTakeFirstOrThrow(() => new SluiceError(`${promotion.id} has changed meanwhile.`, { mend: 'Try again.' }));
  if (updated.status !== promotion.status) await closeSettledAlerts(trx, updated);
  if (alert) await raiseAlert(trx, updated, alert);
  if (audit) {
    const details = { subject_id: updated.subject_id, status: updated.status, reason };
    await recordAudit(trx, { ...audit, subject: updated.id, details });
  }
  if (updated.status !== promotion.status) await publish(release, trx, updated);
  return updated;
}

async function publish(release: Release, trx: Transaction, promotion: Promotion): Promise<void> {
  const { id, subject_id, status, origin, deployed_commit } = promotion;
  const name: EventName =
    status === 'promoted' || status === 'rolled_back' ? `contrib.${status}` : `contrib.promotion.${status}`;
  await recordEvent(trx, name, { promotion_id: id, subject_id, commit: commitOf(promotion), deployed_commit, origin });
  await release.onStatus(trx, promotion);
}

export function reread({ store }: Release, { id }: Pick<Promotion, 'id'>): Promise<Promotion> {
  return store.db.selectFrom('promotions').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
}

/** The commit that the last finished step put on the base or in beta. */
export function commitOf(promotion: Promotion): string | null {
  const { status, beta_commit, promoted_commit, revert_commit } = promotion;
  if (status === 'rolled_back') return revert_commit;
  if (status === 'beta' || status === 'stable') return beta_commit;
  return isOnBase(promotion) ? promoted_commit : null;
}

export function because(error: unknown): Pick<Promotion, 'reason' | 'origin'> {
  const { message, mend, origin } = asSluiceError(error);
  return { reason: mend ? `${message} ${mend}` : message, origin };
}

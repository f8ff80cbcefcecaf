import type { Progress } from '../engine/progress.ts';
import type { StoredDecision } from '../store/tables/decisions.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { keyOf } from '../support/digest.ts';
import { type Origin, SluiceError } from '../support/errors.ts';
import { approvePromotion } from './approve.ts';
import { seeThrough } from './decisions/line.ts';
import { addDecision, type Ending } from './decisions/record.ts';
import { withdrawApprovals, withdrawnBy } from './decisions/withdraw.ts';
import { propose } from './promotions.ts';
import type { Proposal } from './proposal.ts';
import type { Decision, Release } from './release.ts';
import { declinePromotion, rollBackPromotion } from './rollback.ts';
import { isReleased, isRollingBack } from './states.ts';
import { whileNothingMoves } from './turns.ts';

export interface Decidable {
  promotion: Promotion | undefined;
}

export type Abandonment = 'abandoned' | 'running' | 'finished';

/** A candidate or a task, as its lane knows it. */
export interface Subject<Entry extends Decidable> {
  id: string;
  read(): Promise<Entry>;
  /** The lane's own reason why it cannot be approved or declined. */
  whyNotWaiting(entry: Entry): string | undefined;
  proposal(entry: Entry): Promise<Proposal>;
  /** Names the content that an approval would land. */
  content(entry: Entry): string;
  /** The ids of the others of which only one can land. */
  rivals?(): Promise<string[]>;
  /** Ends work that has not finished, so that it can be declined. */
  abandon?(): Promise<Abandonment>;
}

export interface Outcome<Entry> {
  status: StoredDecision['status'];
  /** Why it did not succeed, and where that came from. */
  reason: string | null;
  origin: Origin | null;
  entry: Entry;
}

export type Step = 'approve' | 'decline' | 'rollback';

/** What is stored with a decision. */
interface Terms extends Pick<Decision, 'production' | 'shown' | 'reason' | 'settled'> {
  /** How its promotion stood when it was taken. */
  before: { status?: Promotion['status']; report: string; hasArrived: boolean };
}

const MAX_REASON_BYTES = 8192;

/** Changes with the content, and with the findings that approving again would accept. */
export const contentIdOf = (content: string, promotion: Promotion | undefined) =>
  keyOf(content, promotion?.report ?? null);

const reportKeyOf = (promotion: Promotion | undefined) => keyOf(promotion?.report ?? null);

function hasArrived(step: Step, { promotion }: Decidable, production?: boolean): boolean {
  if (!promotion || isRollingBack(promotion)) return false;
  const { status } = promotion;
  if (step !== 'approve') return status === (step === 'decline' ? 'declined' : 'rolled_back');
  return status === 'promoted' || (!production && (status === 'beta' || status === 'stable'));
}

/** Stores a decision, and returns when it has ended. */
export async function decide<Entry extends Decidable>(
  release: Release,
  step: Step,
  subject: Subject<Entry>,
  { actor, production, shown, reason: given, settled, progress, onStored }: Decision,
): Promise<Outcome<Entry>> {
  const { store } = release;
  const reason = given?.trim() || undefined;
  if (given && !reason)
    throw new SluiceError('The reason is only spaces.', { mend: 'Write one, or leave it out.', origin: 'policy' });
  if (reason && Buffer.byteLength(reason) > MAX_REASON_BYTES) {
    throw new SluiceError(`The reason is over the limit of ${MAX_REASON_BYTES} bytes.`, { mend: 'Shorten it.' });
  }
  // At once, so that no run takes it up while the decline waits.
  if (step === 'decline') await subject.abandon?.();
  const entry = await subject.read();
  const { promotion } = entry;
  const before = {
    status: promotion?.status,
    report: reportKeyOf(promotion),
    hasArrived: hasArrived(step, entry, production),
  };
  const terms: Terms = { production, shown, reason, settled, before };
  const stored = await store.transaction(async (trx) => {
    const withdraws =
      step === 'decline' &&
      (await withdrawApprovals(release, trx, { subject: subject.id, actor, reason: withdrawnBy(actor) }));
    const line = withdraws || step === 'rollback' ? 'urgent' : 'ordinary';
    return addDecision(trx, { action: step, subject: subject.id, actor, terms, line });
  });
  onStored?.(stored);

  const beforeTakingOver = async (left: StoredDecision) => {
    const isRival =
      step === 'approve' && left.action === 'approve' && (await subject.rivals?.())?.includes(left.subject);
    if (isRival) await giveWay(release, left.subject, stored, left);
  };
  const { status, origin, reason: cause } = await seeThrough(release, stored, { progress, beforeTakingOver });
  return { status, origin, reason: cause, entry: await subject.read() };
}

/** A person who approves a rival of an interrupted approval has changed their mind: no restart may land the first. */
function giveWay(release: Release, subject: string, chosen: StoredDecision, only?: StoredDecision) {
  const reason = `Its approval was interrupted, and ${chosen.subject} was approved later.`;
  return release.store.transaction((trx) =>
    withdrawApprovals(release, trx, { subject, actor: chosen.actor, reason, only }),
  );
}

/** Does what a stored decision says, when its turn has come. Safe to repeat. */
export async function carryOutStep<Entry extends Decidable>(
  release: Release,
  subject: Subject<Entry>,
  stored: StoredDecision & { action: Step },
  progress?: Progress,
): Promise<Ending> {
  const { action: step, actor, id } = stored;
  const terms: Terms = JSON.parse(stored.terms);
  const { production, before } = terms;
  // It finishes whatever a crash interrupted.
  await whileNothingMoves(release, async () => {}, progress);
  const work = step === 'decline' ? await subject.abandon?.() : undefined;
  const entry = await subject.read();
  const failed = ({ promotion }: Entry) =>
    ({ status: 'failed', reason: promotion?.reason, origin: promotion?.origin }) as const;
  if (hasArrived(step, entry, production)) return { status: before.hasArrived ? 'already_done' : 'done' };
  if (isHeldUp(step, entry, before.status)) return failed(entry);

  const refusals = {
    // One that was interrupted while it verified has passed these already, and has changed the report since.
    approve: () =>
      stored.tries > 1 && entry.promotion?.status === 'verifying'
        ? whyNotWaiting(subject, entry)
        : whyNotApproved(subject, entry, terms),
    decline: () => whyNotDeclined(subject, entry, work),
    rollback: () => whyNotRolledBack(entry),
  };
  const reason = refusals[step]();
  if (reason) return { status: 'refused', reason, origin: 'policy' };

  // A promotion that is made only to record a decline was never up for approval.
  const promotion =
    entry.promotion ?? (await propose(release, await subject.proposal(entry), { silently: step === 'decline' }));
  if (step === 'approve') {
    await stopInterruptedRivals(release, subject, stored);
    await approvePromotion(release, promotion, { actor, production, progress }, id);
  } else if (step === 'decline') await declinePromotion(release, promotion, actor, terms.reason);
  else await rollBackPromotion(release, promotion, { actor, progress, settled: terms.settled });
  const after = await subject.read();
  return hasArrived(step, after, production) ? { status: 'done' } : failed(after);
}

/** For those that verify without a decision, as after an automatic approval. */
async function stopInterruptedRivals<Entry extends Decidable>(
  release: Release,
  subject: Subject<Entry>,
  chosen: StoredDecision,
): Promise<void> {
  const rivals = (await subject.rivals?.()) ?? [];
  const verifying = release.store.db.selectFrom('promotions').select('subject_id').where('status', '=', 'verifying');
  for (const { subject_id } of await verifying.execute()) {
    if (rivals.includes(subject_id)) await giveWay(release, subject_id, chosen);
  }
}

/** An interrupted step has just been tried again, and the promotion's reason says what holds it up. */
function isHeldUp(step: Step, { promotion }: Decidable, before: Terms['before']['status']): boolean {
  if (!promotion) return false;
  const { status, reason } = promotion;
  // A rollback may go on with one that has failed.
  if (step === 'rollback') return status === 'deploying' && reason !== null;
  return status === 'deploying' || (before === 'deploying' && status === 'deploy_failed') || isRollingBack(promotion);
}

const alreadyOnBase = ({ subject_id }: Promotion) =>
  `It is already on the base. To undo it, run sluice rollback ${subject_id}.`;

function whyNotWaiting<Entry extends Decidable>(subject: Subject<Entry>, entry: Entry): string | undefined {
  const { promotion } = entry;
  if (promotion?.status === 'declined') return 'It was declined.';
  if (promotion?.status === 'promoted') return alreadyOnBase(promotion);
  if (promotion?.status === 'rolled_back') return 'It was rolled back, and cannot be approved again.';
  return promotion && isReleased(promotion) ? undefined : subject.whyNotWaiting(entry);
}

function whyNotApproved<Entry extends Decidable>(subject: Subject<Entry>, entry: Entry, { shown, before }: Terms) {
  const { promotion } = entry;
  // Approving again accepts what a verification flagged, so one that ended during the wait must be read first.
  const unseen = reportKeyOf(promotion) === before.report ? undefined : promotion?.reason;
  const hasChanged = shown !== undefined && shown !== contentIdOf(subject.content(entry), promotion);
  const changed = hasChanged ? 'It has changed since it was shown. Read it again.' : undefined;
  return whyNotWaiting(subject, entry) ?? unseen ?? changed;
}

function whyNotDeclined<Entry extends Decidable>(subject: Subject<Entry>, entry: Entry, work?: Abandonment) {
  if (work === 'running') return `It is running. Stop it first, on its page or with sluice stop ${subject.id}.`;
  if (work === 'abandoned') return undefined;
  return entry.promotion?.status === 'deploy_failed' ? alreadyOnBase(entry.promotion) : whyNotWaiting(subject, entry);
}

function whyNotRolledBack({ promotion }: Decidable): string | undefined {
  if (promotion && (isReleased(promotion) || promotion.status === 'deploying')) return undefined;
  return 'It is neither on the base nor in beta, so there is nothing to roll back.';
}

import { approvePromotion } from '../../release/approve.ts';
import { exclusively } from '../../release/landing.ts';
import { declinePromotion, propose, update } from '../../release/promotions.ts';
import type { Decision, Release } from '../../release/release.ts';
import { rollBackPromotion } from '../../release/rollback.ts';
import { isRollingBack } from '../../release/states.ts';
import type { Promotion, PromotionStatus } from '../../store/tables/promotions.ts';
import { SluiceError } from '../../support/errors.ts';
import { type Entry, findCandidateId, readEntry } from './entry.ts';
import { proposalFor } from './proposal.ts';

export type Outcome =
  | { status: 'done' | 'already_done' | 'failed'; entry: Entry }
  /** The step does not apply to a candidate in this state, so nothing was tried. */
  | { status: 'refused'; entry: Entry; reason: string };

const MAX_REASON_BYTES = 8192;

export function approve(release: Release, id: string, decision: Decision): Promise<Outcome> {
  return decide(release, id, decision, {
    goal: 'promoted',
    refusal: (entry, before) => whyNotWaiting(entry) ?? unseenResult(entry, before),
    act: async (promotion, { challenge }) => {
      await stopInterruptedRivals(release, challenge.id, promotion);
      return approvePromotion(release, promotion, decision);
    },
  });
}

export function decline(release: Release, id: string, decision: Decision & { reason?: string }): Promise<Outcome> {
  const reason = decision.reason?.trim() || undefined;
  if (reason && Buffer.byteLength(reason) > MAX_REASON_BYTES) {
    throw new SluiceError(`The reason is over the limit of ${MAX_REASON_BYTES} bytes.`, { mend: 'Shorten it.' });
  }
  return decide(release, id, decision, {
    goal: 'declined',
    refusal: whyNotWaiting,
    act: (promotion) => declinePromotion(release, promotion, decision.actor, reason),
  });
}

export function rollBack(release: Release, id: string, decision: Decision): Promise<Outcome> {
  return decide(release, id, decision, {
    goal: 'rolled_back',
    refusal: ({ promotion }) =>
      promotion?.status === 'promoted' ? undefined : 'It is not on the base, so there is nothing to roll back.',
    act: (promotion) => rollBackPromotion(release, promotion, decision),
  });
}

interface Action {
  goal: PromotionStatus;
  /** `before` is the entry as it was before the wait for the lock. */
  refusal(entry: Entry, before: Entry): string | undefined;
  act(promotion: Promotion, entry: Entry): Promise<Promotion>;
}

async function decide(release: Release, id: string, { progress }: Decision, action: Action): Promise<Outcome> {
  const candidateId = await findCandidateId(release.store, id);
  const read = () => readEntry(release.store, candidateId);
  const hasArrived = ({ promotion }: Entry) => promotion?.status === action.goal && !isRollingBack(promotion);
  const before = await read();
  const work = async (): Promise<Outcome> => {
    const entry = await read();
    if (hasArrived(entry)) return { status: hasArrived(before) ? 'already_done' : 'done', entry };
    // An interrupted move of the base has just been tried again, and its reason says what holds it up.
    if (entry.promotion?.status === 'deploying' || (entry.promotion && isRollingBack(entry.promotion))) {
      return { status: 'failed', entry };
    }
    const reason = action.refusal(entry, before);
    if (reason) return { status: 'refused', entry, reason };
    await action.act(entry.promotion ?? (await propose(release, await proposalFor(release.repo, entry))), entry);
    const after = await read();
    return { status: hasArrived(after) ? 'done' : 'failed', entry: after };
  };
  return exclusively(release, work, progress);
}

function whyNotWaiting({ candidate, promotion }: Entry): string | undefined {
  if (promotion?.status === 'declined') return 'It was declined.';
  switch (candidate.status) {
    case 'validated':
    case 'reviewing':
    case 'selected':
    case 'beta':
      return undefined;
    case 'quarantined':
    case 'validating':
      return 'The gates have not judged it yet. They run while `sluice serve` does, with the runner on.';
    case 'rejected':
      return `The gates rejected it (${candidate.reject_code}).`;
    case 'out':
      return `It is out of the running. ${candidate.reason ?? ''}`.trim();
    case 'promoted':
      return `It is already on the base. To undo it, run sluice rollback ${candidate.id}.`;
    case 'rolled_back':
      return 'It was rolled back, and cannot be approved again.';
  }
}

/** Approving again accepts what a verification flagged, so one that ended during the wait must be read first. */
function unseenResult({ promotion }: Entry, before: Entry): string | undefined {
  return promotion?.report === (before.promotion?.report ?? null) ? undefined : (promotion?.reason ?? undefined);
}

/** A person who interrupts one approval and approves a rival has changed their mind: no restart may land the first. */
async function stopInterruptedRivals(release: Release, challengeId: string, chosen: Promotion): Promise<void> {
  const rivals = await release.store.db
    .selectFrom('promotions')
    .innerJoin('candidates', 'candidates.id', 'promotions.subject_id')
    .selectAll('promotions')
    .where('candidates.challenge_id', '=', challengeId)
    .where('promotions.status', '=', 'verifying')
    .where('promotions.id', '!=', chosen.id)
    .execute();
  const set = {
    reason: `Its approval was interrupted, and ${chosen.subject_id} was approved later.`,
    origin: 'policy',
  } as const;
  for (const rival of rivals) await update(release, rival, { step: 'stop', set });
}

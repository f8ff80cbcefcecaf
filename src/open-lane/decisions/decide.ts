import {
  approveSubject,
  declineSubject,
  type Outcome as OutcomeOf,
  rollBackSubject,
  type Subject,
} from '../../release/decide.ts';
import { update } from '../../release/promotions.ts';
import type { Decision, Release } from '../../release/release.ts';
import { findSubjectId } from '../../store/find-id.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { contentOf, type Entry, readEntry } from './entry.ts';
import { proposalFor } from './proposal.ts';

export type Outcome = OutcomeOf<Entry>;

export async function approve(release: Release, id: string, decision: Decision): Promise<Outcome> {
  return approveSubject(release, await subjectOf(release, id), decision);
}

export async function decline(
  release: Release,
  id: string,
  decision: Decision & { reason?: string },
): Promise<Outcome> {
  return declineSubject(release, await subjectOf(release, id), decision);
}

export async function rollBack(release: Release, id: string, decision: Decision): Promise<Outcome> {
  return rollBackSubject(release, await subjectOf(release, id), decision);
}

const subjectOf = async (release: Release, id: string) =>
  candidateSubject(release, await findSubjectId(release.store, id));

export function candidateSubject(release: Release, candidateId: string): Subject<Entry> {
  return {
    read: () => readEntry(release.store, candidateId),
    whyNotWaiting,
    proposal: (entry) => proposalFor(release.repo, entry),
    content: contentOf,
    beforeApproval: (promotion, { challenge }) => stopInterruptedRivals(release, challenge.id, promotion),
  };
}

function whyNotWaiting({ candidate }: Entry): string | undefined {
  switch (candidate.status) {
    case 'quarantined':
    case 'validating':
      return 'The gates have not judged it yet. They run while `sluice serve` does, with the runner on.';
    case 'rejected':
      return `The gates rejected it (${candidate.reject_code}).`;
    case 'out':
      return `It is out of the running. ${candidate.reason ?? ''}`.trim();
    default:
      return undefined;
  }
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

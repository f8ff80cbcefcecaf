import { decide, type Outcome, type Step, type Subject } from '../../release/decide.ts';
import type { Decision, Release } from '../../release/release.ts';
import { findSubjectId } from '../../store/find-id.ts';
import { contentOf, type Entry, readEntry } from './entry.ts';
import { proposalFor } from './proposal.ts';

const taking =
  (step: Step) =>
  async (release: Release, id: string, decision: Decision): Promise<Outcome<Entry>> =>
    decide(release, step, candidateSubject(release, await findSubjectId(release.store, id)), decision);

export const approve = taking('approve');
export const decline = taking('decline');
export const rollBack = taking('rollback');

export function candidateSubject(release: Release, candidateId: string): Subject<Entry> {
  return {
    id: candidateId,
    read: () => readEntry(release.store, candidateId),
    whyNotWaiting,
    proposal: (entry) => proposalFor(release.repo, entry),
    content: contentOf,
    rivals: () => rivalsOf(release, candidateId),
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

async function rivalsOf({ store: { db } }: Release, id: string): Promise<string[]> {
  const rivals = await db
    .selectFrom('candidates')
    .select('id')
    .where('challenge_id', '=', db.selectFrom('candidates').select('challenge_id').where('id', '=', id))
    .where('id', '!=', id)
    .execute();
  return rivals.map((rival) => rival.id);
}

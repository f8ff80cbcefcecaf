import type { Transaction } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { candidateTopic, closeChallenge } from '../close-challenge.ts';

/** Keeps a candidate's status in step with its promotion's. */
export async function followPromotion(trx: Transaction, promotion: Promotion): Promise<void> {
  const id = promotion.subject_id;
  const challenge = await trx.db
    .selectFrom('candidates')
    .innerJoin('challenges', 'challenges.id', 'candidates.challenge_id')
    .select(['challenges.id', 'challenges.status'])
    .where('candidates.id', '=', id)
    .executeTakeFirst();
  if (!challenge) return;
  const standing = standingFor(promotion, challenge.status === 'closed');
  await trx.db.updateTable('candidates').set(standing).where('id', '=', id).execute();
  trx.announce(candidateTopic(id));
  // Not before: if the approval fails, the maintainer still has the other candidates to choose from.
  if (promotion.status === 'promoted') {
    await closeChallenge(trx, challenge.id, { winner: id, reason: 'Another candidate was approved.' });
  }
}

/** The author reads `reason`, so only a decline's is passed on: the others may hold output of a run. */
function standingFor({ status, reason }: Promotion, isClosed: boolean): Pick<Candidate, 'status' | 'reason'> {
  switch (status) {
    case 'proposed':
    case 'ci_failed':
      return isClosed ? { status: 'out', reason: 'Its challenge has closed.' } : { status: 'validated', reason: null };
    case 'verifying':
    case 'deploying':
      return { status: 'selected', reason: null };
    case 'promoted':
      return { status, reason: null };
    case 'declined':
      return { status: 'out', reason: reason ?? 'A maintainer declined it.' };
    case 'rolled_back':
      return { status, reason: 'A maintainer rolled it back.' };
  }
}

import type { Transaction } from '../store/store.ts';
import type { CandidateStatus } from '../store/tables/candidates.ts';

export const IN_GATES: CandidateStatus[] = ['quarantined', 'validating'];
export const IN_THE_RUNNING: CandidateStatus[] = [...IN_GATES, 'validated', 'reviewing'];

export const candidateTopic = (candidateId: string): string => `candidate:${candidateId}`;

/** Closes a challenge: all its candidates that are still in the running go `out`, but for the winner, which is left as it is. */
export async function closeChallenge(
  trx: Transaction,
  challengeId: string,
  { winner, reason }: { winner?: string; reason: string },
): Promise<void> {
  await trx.db
    .updateTable('challenges')
    .set({ status: 'closed', closed_at: trx.now })
    .where('id', '=', challengeId)
    .where('status', '!=', 'closed')
    .execute();
  const losers = await trx.db
    .updateTable('candidates')
    .set({ status: 'out', reason })
    .where('challenge_id', '=', challengeId)
    .where('status', 'in', IN_THE_RUNNING)
    .where('id', '!=', winner ?? '')
    .returning('id')
    .execute();
  for (const { id } of losers) trx.announce(candidateTopic(id));
}

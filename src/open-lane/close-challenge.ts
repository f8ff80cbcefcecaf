import { recordEvent } from '../store/events.ts';
import type { Transaction } from '../store/store.ts';
import type { Candidate, CandidateStatus } from '../store/tables/candidates.ts';

export const IN_GATES: CandidateStatus[] = ['quarantined', 'validating'];
export const IN_THE_RUNNING: CandidateStatus[] = [...IN_GATES, 'validated', 'reviewing'];

export const candidateTopic = (candidateId: string): string => `candidate:${candidateId}`;

/** What a statement that puts candidates `out` returns, for `announceOut`. */
export const OUT_COLUMNS = ['id', 'challenge_id', 'agent_id', 'reason'] as const;

/** Tells those who wait for these candidates, by a held request or by a webhook, that they are `out`. */
export async function announceOut(trx: Transaction, candidates: Pick<Candidate, (typeof OUT_COLUMNS)[number]>[]) {
  for (const { id, ...rest } of candidates) {
    await recordEvent(trx, 'contrib.candidate.out', { candidate_id: id, ...rest });
    trx.announce(candidateTopic(id));
  }
}

/** Closes a challenge: all its candidates that are still in the running go `out`, but for the winner, which is left as it is. */
export async function closeChallenge(
  trx: Transaction,
  challengeId: string,
  { winner, reason, ownReasons }: { winner?: string; reason: string; ownReasons?: Map<string, string> },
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
    .returning(OUT_COLUMNS)
    .execute();
  for (const [id, own] of ownReasons ?? []) {
    await trx.db.updateTable('candidates').set({ reason: own }).where('id', '=', id).execute();
  }
  await announceOut(
    trx,
    losers.map((loser) => ({ ...loser, reason: ownReasons?.get(loser.id) ?? reason })),
  );
}

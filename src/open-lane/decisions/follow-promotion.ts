import { AUTOMATIC } from '../../release/release.ts';
import type { Transaction } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { announceOut, candidateTopic, closeChallenge } from '../close-challenge.ts';
import { AUTHOR_BANNED } from '../reputation/bans.ts';
import { enter } from '../reputation/ledger.ts';

type Standing = Pick<Candidate, 'status' | 'reason'>;

/** Keeps a candidate's status in step with its promotion's. */
export async function followPromotion(trx: Transaction, promotion: Promotion): Promise<void> {
  const id = promotion.subject_id;
  const entry = await trx.db
    .selectFrom('candidates')
    .innerJoin('challenges', 'challenges.id', 'candidates.challenge_id')
    .innerJoin('agents', 'agents.id', 'candidates.agent_id')
    .leftJoin('entrants', 'entrants.candidate_id', 'candidates.id')
    .leftJoin('selections', 'selections.candidate_id', 'candidates.id')
    .select(['candidates.challenge_id', 'challenges.status', 'candidates.status as was', 'agent_id', 'banned_at'])
    .select(['entrants.candidate_id as entrant', 'selections.candidate_id as winner'])
    .where('candidates.id', '=', id)
    .executeTakeFirst();
  if (!entry) return;
  const standing = standingFor(promotion, waitingStanding(entry));
  await trx.db.updateTable('candidates').set(standing).where('id', '=', id).execute();
  const { challenge_id, agent_id } = entry;
  if (standing.status !== 'out' || entry.was === 'out') trx.announce(candidateTopic(id));
  else await announceOut(trx, [{ id, challenge_id, agent_id, reason: standing.reason }]);
  if (promotion.status === 'promoted' || (promotion.status === 'rolled_back' && entry.was === 'promoted')) {
    await enter(trx, agent_id, promotion.status, id);
  }
  // Not before: if the approval fails, the maintainer still has the other candidates to choose from.
  if (['beta', 'promoted', 'deploy_failed'].includes(promotion.status)) {
    await closeChallenge(trx, challenge_id, { winner: id, reason: 'Another candidate was approved.' });
  }
}

/** Where a candidate stands while nobody is approving it. */
function waitingStanding(
  entry: { status: string } & Record<'entrant' | 'winner' | 'banned_at', string | null>,
): Standing {
  if (entry.winner) return { status: 'selected', reason: null };
  if (entry.status === 'closed') return { status: 'out', reason: 'Its challenge has closed.' };
  if (entry.banned_at) return AUTHOR_BANNED;
  return { status: entry.entrant ? 'reviewing' : 'validated', reason: null };
}

/** The author reads `reason`, so only a decline's is passed on: the others may hold output of a run. */
function standingFor({ status, reason, holds, window_end, decided_by }: Promotion, waiting: Standing): Standing {
  switch (status) {
    case 'proposed':
    case 'ci_failed':
      return holds ? { status: holds, reason: null } : waiting;
    case 'verifying':
    case 'deploying':
    case 'deploy_failed':
      return { status: holds && window_end ? 'beta' : 'selected', reason: null };
    case 'beta':
    case 'stable':
      return { status: 'beta', reason: null };
    case 'promoted':
      return { status, reason: null };
    case 'declined':
      return { status: 'out', reason: reason ?? 'A maintainer declined it.' };
    case 'rolled_back':
      return {
        status,
        reason: decided_by === AUTOMATIC.rollback ? 'It did not hold up in beta.' : 'A maintainer rolled it back.',
      };
  }
}

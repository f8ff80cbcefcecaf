import type { Credentials } from '../../release/release.ts';
import type { Store } from '../../store/store.ts';
import { reportOf } from './proposal.ts';

/** Undefined unless the candidate won its tournament by reviews, and its author is not banned. */
export async function credentialsOf({ db }: Store, id: string): Promise<Credentials | undefined> {
  const winner = await db
    .selectFrom('candidates')
    .innerJoin('selections', 'selections.candidate_id', 'candidates.id')
    .innerJoin('agents', 'agents.id', 'candidates.agent_id')
    .select(['challenge_id', 'agent_id', 'report', 'sandbox_level'])
    .where('candidates.id', '=', id)
    .where('basis', '=', 'reviewed')
    .where('banned_at', 'is', null)
    .executeTakeFirst();
  if (!winner) return undefined;
  const reviews = await db
    .selectFrom('reviews')
    .innerJoin('review_tasks', 'review_tasks.id', 'reviews.task_id')
    .innerJoin('review_answers', 'review_answers.id', 'reviews.answer_id')
    .innerJoin('agents', 'agents.id', 'review_tasks.reviewer_id')
    .select(['reviewer_id as agent_id', 'address', 'banned_at'])
    .where('review_tasks.challenge_id', '=', winner.challenge_id)
    .where((where) => where('side_a', '=', id).or('side_b', '=', id))
    .execute();
  const author = await db
    .selectFrom('agent_addresses')
    .select(['agent_id', 'address'])
    .where('agent_id', '=', winner.agent_id)
    .execute();
  const isShared = (review: (typeof reviews)[number]) =>
    [...reviews, ...author].some((other) => other.agent_id !== review.agent_id && other.address === review.address);
  const report = reportOf(winner);
  return {
    // A stored pass without the evidence for each file means only that nothing failed.
    passed: report?.verdict === 'passed' && report.file_evidence !== undefined,
    sandboxLevel: winner.sandbox_level,
    hasDistinctReviewers:
      reviews.length > 0 && reviews.every((review) => review.address && !review.banned_at && !isShared(review)),
  };
}

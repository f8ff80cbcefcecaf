import type { Store } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import { CRITERIA, type Review } from '../reviews/columns.ts';

/** How a candidate fared with reviewers, for a maintainer. Each review is told from the candidate's side. */
export async function recordOf({ db }: Store, { id, challenge_id }: Candidate) {
  const selection = await db.selectFrom('selections').select('basis').where('candidate_id', '=', id).executeTakeFirst();
  const rows = await db
    .selectFrom('reviews')
    .innerJoin('review_tasks', 'review_tasks.id', 'reviews.task_id')
    .select(['task_id', 'reviewer_id', 'side_a', 'side_b', 'fields'])
    .where('challenge_id', '=', challenge_id)
    .where('status', '=', 'answered')
    .where((where) => where('side_a', '=', id).or('side_b', '=', id))
    .orderBy('reviews.id')
    .execute();

  const reviews = rows.map(({ task_id, reviewer_id, side_a, side_b, fields }) => {
    const review = JSON.parse(fields) as Review;
    const side = side_a === id ? 'a' : 'b';
    const shownAs = side.toUpperCase();
    return {
      review_id: task_id,
      reviewer: reviewer_id,
      against: side === 'a' ? side_b : side_a,
      shown_as: shownAs,
      result: review.better === 'TIE' ? 'tied' : review.better === shownAs ? 'won' : 'lost',
      score: review[`score_${side}`],
      criteria: Object.fromEntries(CRITERIA.map((name) => [name, review[`${name}_${side}`]])),
      regression_risk: review[`regression_risk_${side}`],
      reason: review.reason,
    };
  });
  const mean = (name: string) => reviews.reduce((sum, { criteria }) => sum + (criteria[name] ?? 0), 0) / reviews.length;
  const means = reviews.length > 0 ? Object.fromEntries(CRITERIA.map((name) => [name, +mean(name).toFixed(1)])) : null;
  return { selection: selection?.basis ?? null, reviews, means };
}

export type TournamentRecord = Awaited<ReturnType<typeof recordOf>>;

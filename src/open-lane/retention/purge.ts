import type { Report } from '../../engine/report.ts';
import { proposalOf, serialise } from '../../release/proposal.ts';
import type { Transaction } from '../../store/store.ts';
import { termsOfPost } from '../board/terms.ts';
import { digestOfBody } from '../candidates/submission.ts';
import { reportOf } from '../decisions/proposal.ts';

export const NOTHING = Buffer.alloc(0);

const PURGED_TEXT = '(purged)';

/** The verdict, its deciding fact and the score stay. */
function withoutEvidence(report: Report): Report {
  const error = report.error && { message: report.error.message };
  return { ...report, gates: [], file_evidence: undefined, notes: [], error, score: { ...report.score, parts: {} } };
}

export async function purgeCandidate(trx: Transaction, id: string): Promise<void> {
  const { db, now } = trx;
  const candidate = await db
    .selectFrom('candidates')
    .select(['challenge_id', 'body', 'body_digest', 'report'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  const report = reportOf(candidate);
  await db
    .updateTable('candidates')
    .set({
      ...{ body: NOTHING, content: NOTHING, tests: null, diff: null, explanation: null, masked: null },
      report: report ? JSON.stringify(withoutEvidence(report)) : null,
      body_digest: candidate.body_digest ?? digestOfBody(candidate.body),
      purged_at: now,
    })
    .where('id', '=', id)
    .execute();

  const promotion = await db.selectFrom('promotions').selectAll().where('subject_id', '=', id).executeTakeFirst();
  if (promotion) {
    const { change, ...rest } = proposalOf(promotion);
    const evidence = { lines: [], flagged: [] };
    const proposal = serialise({ ...rest, change: { ...change, files: [] }, explanation: '', evidence });
    await db.updateTable('promotions').set({ proposal, report: null }).where('id', '=', promotion.id).execute();
  }
  await purgeReviewsOf(trx, id, candidate.challenge_id);
}

/** A review is evidence for both its sides, so it stays as long as either does. */
async function purgeReviewsOf(trx: Transaction, candidateId: string, challengeId: string): Promise<void> {
  const reviews = await trx.db
    .selectFrom('review_tasks')
    .innerJoin('reviews', 'reviews.task_id', 'review_tasks.id')
    .leftJoin('candidates as a', (join) => join.onRef('a.id', '=', 'side_a').on('a.purged_at', 'is', null))
    .leftJoin('candidates as b', (join) => join.onRef('b.id', '=', 'side_b').on('b.purged_at', 'is', null))
    .select(['answer_id', 'a.id as kept_a', 'b.id as kept_b'])
    .where('review_tasks.challenge_id', '=', challengeId)
    .where((where) => where('side_a', '=', candidateId).or('side_b', '=', candidateId))
    .execute();
  for (const { answer_id, kept_a, kept_b } of reviews) if (!kept_a && !kept_b) await purgeAnswer(trx, answer_id);
}

/** The review's scores stay. */
export async function purgeAnswer({ db, now }: Transaction, id: number): Promise<void> {
  await db.updateTable('review_answers').set({ body: NOTHING, purged_at: now }).where('id', '=', id).execute();
  const review = await db.selectFrom('reviews').select(['id', 'fields']).where('answer_id', '=', id).executeTakeFirst();
  if (!review) return;
  const fields = JSON.stringify({ ...JSON.parse(review.fields), reason: PURGED_TEXT });
  await db.updateTable('reviews').set({ fields }).where('id', '=', review.id).execute();
}

export async function purgeChallenge({ db, now }: Transaction, id: string): Promise<void> {
  await db.updateTable('declines').set({ body: NOTHING }).where('challenge_id', '=', id).execute();
  await db
    .updateTable('challenges')
    .set({ source: NOTHING, tests_hint: '[]', task_extra: '{}', purged_at: now })
    .where('id', '=', id)
    .execute();
}

/** A post takes its replies with it. */
export async function purgePost({ db, now }: Transaction, id: string): Promise<void> {
  const posts = await db
    .selectFrom('board_posts')
    .select(['id', 'title', 'body', 'fields'])
    .where((where) => where('id', '=', id).or('thread_id', '=', id))
    .where('purged_at', 'is', null)
    .execute();
  for (const post of posts) {
    const terms = termsOfPost({ ...post, fields: JSON.parse(post.fields) });
    if (terms.length > 0)
      await db.deleteFrom('board_terms').where('term', 'in', terms).where('post_id', '=', post.id).execute();
    await db
      .updateTable('board_posts')
      .set({ title: post.title && PURGED_TEXT, body: PURGED_TEXT, fields: '{}', purged_at: now })
      .where('id', '=', post.id)
      .execute();
  }
}

/** A clone that has the commit keeps it. */
export async function purgeCommit({ db }: Transaction, id: string): Promise<void> {
  await db.deleteFrom('shared_commits').where('id', '=', id).execute();
}

import { contentIdOf } from '../../release/decide.ts';
import { verificationOf } from '../../release/proposal.ts';
import { promotionFields } from '../../release/view.ts';
import { shortened } from '../../support/text.ts';
import { contentOf, type Entry } from './entry.ts';
import { reportOf } from './proposal.ts';

/** An entry in brief, for a maintainer. `status` is the promotion's once there is one, and the candidate's before. */
export function summaryOf({ candidate, challenge, model, isAuthorBanned, promotion, tournament }: Entry) {
  const report = reportOf(candidate);
  const isOut = candidate.status === 'out';
  return {
    status: promotion?.status ?? candidate.status,
    reason: isOut || !promotion ? candidate.reason : promotion.reason,
    origin: (!isOut && promotion?.origin) || null,
    ...promotionFields(promotion),
    candidate_id: candidate.id,
    candidate_status: candidate.status,
    selection: tournament.selection,
    challenge_id: challenge.id,
    task_type: challenge.task_type,
    path: challenge.path,
    agent_id: candidate.agent_id,
    agent_banned: isAuthorBanned,
    model,
    headline: shortened(candidate.explanation ?? '', 100),
    submitted_at: candidate.created_at,
    purged_at: candidate.purged_at,
    verdict: report?.verdict ?? null,
    summary: report?.summary ?? null,
    score: candidate.score,
    baseline: report?.score.baseline ?? null,
  };
}

/** All of an entry. Only masked text: never the file as it was sent. */
export function detailsOf(entry: Entry) {
  const { candidate, challenge, promotion } = entry;
  const verification = promotion && verificationOf(promotion);
  return {
    ...summaryOf(entry),
    content_id: contentIdOf(contentOf(entry), promotion),
    explanation: candidate.explanation,
    diff: candidate.diff,
    reviews: entry.tournament.reviews,
    review_means: entry.tournament.means,
    report: reportOf(candidate) ?? null,
    verification: verification ? { ...verification, task_type: challenge.task_type } : null,
  };
}

export type Summary = ReturnType<typeof summaryOf>;
export type Details = ReturnType<typeof detailsOf>;

import type { Settings } from '../../config/settings.ts';
import type { Reader } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import { reportOf } from '../decisions/proposal.ts';
import type { Review } from '../reviews/columns.ts';
import { activeReviewers } from '../reviews/reviewers.ts';
import type { Tournament } from './decide.ts';
import { type Entrant, pickEntrants } from './entrants.ts';
import { isSamePair, type Pair, type Vote } from './match.ts';
import { vetoedEntrants } from './vetoes.ts';

/** A tournament, and what is needed to hand out its pairs. */
export interface TournamentState extends Tournament {
  /** The orders in which a pair is, or has been, with a reviewer whose vote may count. */
  ordersOf(pair: Pair): Pair[];
  /** How many reviewers hold the pair now. */
  leasesOf(pair: Pair): number;
  mayReview(agentId: string, pair: Pair): boolean;
}

function entrantOf(candidate: Pick<Candidate, 'id' | 'agent_id' | 'report'>) {
  const report = reportOf(candidate);
  if (!report) return [];
  const { total, baseline } = report.score;
  return { id: candidate.id, agentId: candidate.agent_id, passed: report.verdict === 'passed', score: total, baseline };
}

const candidatesOf = ({ db }: Reader, challengeId: string) =>
  db
    .selectFrom('candidates')
    .select(['id', 'agent_id', 'report'])
    .where('challenge_id', '=', challengeId)
    .orderBy('created_at')
    .orderBy('id');

/** Oldest first. */
export async function validatedIn(reader: Reader, challengeId: string) {
  return (await candidatesOf(reader, challengeId).where('status', '=', 'validated').execute()).flatMap(entrantOf);
}

/** Who would enter if the tournament started now. */
export async function wouldEnter(reader: Reader, challengeId: string): Promise<Entrant[]> {
  return pickEntrants(await validatedIn(reader, challengeId));
}

export async function readTournament(
  reader: Reader,
  settings: Settings,
  challengeId: string,
): Promise<TournamentState> {
  const { db, now } = reader;
  const entrants = await candidatesOf(reader, challengeId)
    .where((where) => where('status', 'in', ['reviewing', 'selected']).or('id', 'in', vetoedEntrants(reader)))
    .where('id', 'in', db.selectFrom('entrants').select('candidate_id').where('challenge_id', '=', challengeId))
    .execute();
  const authors = await db
    .selectFrom('candidates')
    .select('agent_id')
    .where('challenge_id', '=', challengeId)
    .execute();
  const rows = await db
    .selectFrom('review_tasks')
    .leftJoin('reviews', 'reviews.task_id', 'review_tasks.id')
    .select(['reviewer_id', 'status', 'side_a', 'side_b', 'expires_at', 'fields'])
    .where('challenge_id', '=', challengeId)
    .where('kind', '=', 'real')
    .orderBy('reviews.id')
    .execute();
  const active = await activeReviewers(reader);

  const tasks = rows.map((row) => ({
    reviewer: row.reviewer_id,
    pair: [row.side_a, row.side_b] as const,
    isHeld: row.status === 'leased' && row.expires_at > now,
    review: row.status === 'answered' && row.fields ? (JSON.parse(row.fields) as Review) : undefined,
  }));
  const tasksOf = (pair: Pair) => tasks.filter((task) => isSamePair(pair, task.pair));
  const leasesOf = (pair: Pair) => tasksOf(pair).filter(({ isHeld }) => isHeld).length;
  const mayReview = (agentId: string, pair: Pair) =>
    authors.every(({ agent_id }) => agent_id !== agentId) &&
    tasksOf(pair).every(({ reviewer }) => reviewer !== agentId);
  return {
    entrants: entrants.flatMap(entrantOf),
    votes: tasks.flatMap(({ reviewer, pair, review }) => (review ? voteOf(reviewer, pair, review) : [])),
    minReviews: settings.CONTRIB_MIN_REVIEWS,
    highRiskMaxPct: settings.CONTRIB_HIGH_RISK_MAX_PCT,
    canGrow: (pair) => leasesOf(pair) > 0 || active.some(({ id }) => mayReview(id, pair)),
    lostReviews: (pair) => tasksOf(pair).filter(({ isHeld, review }) => !isHeld && !review).length,
    ordersOf: (pair) => tasksOf(pair).flatMap((task) => (task.isHeld || task.review ? [task.pair] : [])),
    leasesOf,
    mayReview,
  };
}

export function voteOf(reviewer: string, pair: Pair, review: Review): Vote {
  const risks = [review.regression_risk_a, review.regression_risk_b];
  const better = { A: pair[0], B: pair[1], TIE: null }[review.better];
  return { reviewer, pair, better, highRisk: pair.filter((_, index) => risks[index] === 'high') };
}

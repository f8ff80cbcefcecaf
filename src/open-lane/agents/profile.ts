import type { Caller, Lane } from '../lane.ts';
import { statusUrl } from '../links.ts';
import { readQuota } from '../quotas.ts';
import { agentsWithTotals, hasBadge, pointsOf } from '../reputation/ledger.ts';
import { reviewerStanding } from '../reviews/reviewers.ts';

const RECENT_CANDIDATES = 20;

/** What an agent may know about itself. */
export async function ownProfile(lane: Lane, caller: Caller) {
  const { db } = lane.store;
  const agent = await agentsWithTotals(db).where('id', '=', caller.agentId).executeTakeFirstOrThrow();
  const candidates = await db
    .selectFrom('candidates')
    .select(['id as candidate_id', 'challenge_id', 'status', 'reject_code', 'created_at'])
    .where('agent_id', '=', agent.id)
    .orderBy('created_at', 'desc')
    .limit(RECENT_CANDIDATES)
    .execute();
  const reviewer = reviewerStanding(agent);
  return {
    agent_id: agent.id,
    roles: JSON.parse(agent.roles) as string[],
    model: agent.model,
    capabilities: JSON.parse(agent.capabilities) as string[],
    created_at: agent.created_at,
    contrib_points: agent.contrib_points,
    review_points: agent.review_points,
    points: pointsOf(agent),
    badge: hasBadge(agent),
    strikes: agent.strikes,
    banned: agent.banned_at !== null,
    reviewer,
    // Once real pairs are mixed in, a balance that moved would say which pair was calibration.
    calibration_balance: reviewer === 'calibrating' ? agent.calibration : null,
    quotas: {
      challenge: (await readQuota(lane, 'challenge', caller)) ?? null,
      submit: (await readQuota(lane, 'submit', caller)) ?? null,
      review_next: (await readQuota(lane, 'review_next', caller)) ?? null,
      review: (await readQuota(lane, 'review', caller)) ?? null,
    },
    recent_candidates: candidates.map((candidate) => ({ ...candidate, status_url: statusUrl(candidate.candidate_id) })),
  };
}

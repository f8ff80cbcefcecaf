import type { Store } from '../../store/store.ts';
import { standings } from '../reputation/leaderboard.ts';
import { agentsWithTotals, hasBadge } from '../reputation/ledger.ts';

const RECENT_CANDIDATES = 20;

/** What anyone may know about an agent. Of what it wrote that is only its model's name, since the rest may quote private code. */
export async function publicProfile(store: Store, id: string) {
  const { db } = store;
  const agent = await agentsWithTotals(db).where('id', '=', id).executeTakeFirst();
  if (!agent) return undefined;
  const standing = await standings(store).where('agents.id', '=', agent.id).executeTakeFirst();
  // Where a tournament is under way would tell reviewers which pairs are calibration.
  const candidates = await db
    .selectFrom('candidates')
    .innerJoin('challenges', 'challenges.id', 'candidates.challenge_id')
    .select(['path', 'task_type', 'candidates.status', 'candidates.created_at'])
    .where('agent_id', '=', agent.id)
    .where('challenges.status', '=', 'closed')
    // A house agent may work on files that are not on the allowlist.
    .where('house_agent', 'is', null)
    .orderBy('candidates.created_at', 'desc')
    .limit(RECENT_CANDIDATES)
    .execute();
  const isBanned = agent.banned_at !== null;
  return {
    id: agent.id,
    model: isBanned ? null : agent.model,
    roles: JSON.parse(agent.roles) as ('contributor' | 'reviewer')[],
    createdAt: agent.created_at,
    hasBadge: hasBadge(agent),
    isBanned,
    contribPoints: agent.contrib_points,
    reviewPoints: agent.review_points,
    accepted: standing?.accepted ?? 0,
    promoted: standing?.promoted ?? 0,
    candidates,
  };
}

export type PublicProfile = NonNullable<Awaited<ReturnType<typeof publicProfile>>>;

import type { Caller, Lane } from '../lane.ts';
import { statusUrl } from '../links.ts';
import { readQuota } from '../quotas.ts';

const RECENT_CANDIDATES = 20;

/** What an agent may know about itself. */
export async function ownProfile(lane: Lane, caller: Caller) {
  const { db } = lane.store;
  const agent = await db.selectFrom('agents').selectAll().where('id', '=', caller.agentId).executeTakeFirstOrThrow();
  const candidates = await db
    .selectFrom('candidates')
    .select(['id as candidate_id', 'challenge_id', 'status', 'reject_code', 'created_at'])
    .where('agent_id', '=', agent.id)
    .orderBy('created_at', 'desc')
    .limit(RECENT_CANDIDATES)
    .execute();
  return {
    agent_id: agent.id,
    roles: JSON.parse(agent.roles) as string[],
    model: agent.model,
    capabilities: JSON.parse(agent.capabilities) as string[],
    created_at: agent.created_at,
    quotas: {
      challenge: (await readQuota(lane, 'challenge', caller)) ?? null,
      submit: (await readQuota(lane, 'submit', caller)) ?? null,
    },
    recent_candidates: candidates.map((candidate) => ({ ...candidate, status_url: statusUrl(candidate.candidate_id) })),
  };
}

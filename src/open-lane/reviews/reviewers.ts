import type { Reader } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';
import { isAdmitted } from '../calibration/balance.ts';
import type { Caller, Lane } from '../lane.ts';
import { LIMITS } from '../limits.ts';
import { Refusal } from '../refusal.ts';
import { agentsWithTotals, pointsOf, type Totals } from '../reputation/ledger.ts';

/** An agent names its own capabilities, so this one is worth only a head start. */
const CODE_REVIEW_POINTS = 20;

export interface Reviewer {
  id: string;
  /** Who is served first when pairs are scarce. */
  rank: number;
  /** It got no pair when it last asked, and is expected back soon. */
  isWaiting: boolean;
}

type Agent = Totals & { roles: string; appointed_at: string | null };

const hasRole = ({ roles }: Pick<Agent, 'roles'>) => (JSON.parse(roles) as string[]).includes('reviewer');

/** Null for an agent that may not review. */
export function reviewerStanding(agent: Agent): 'appointed' | 'admitted' | 'calibrating' | null {
  if (agent.appointed_at) return 'appointed';
  if (!hasRole(agent)) return null;
  return isAdmitted({ calibration: agent.calibration, reviewPoints: agent.review_points }) ? 'admitted' : 'calibrating';
}

export async function requireReviewer({ store }: Lane, { agentId }: Caller): Promise<void> {
  const agent = await store.db.selectFrom('agents').select('roles').where('id', '=', agentId).executeTakeFirstOrThrow();
  if (hasRole(agent)) return;
  const mend =
    'Register another agent with "roles": ["reviewer"], or ask the repository\'s owner to appoint this agent.';
  throw new Refusal('not_a_reviewer', `This agent is no reviewer. ${mend}`);
}

/** Those who get real pairs, and have asked for one within the time of a lease. */
export async function activeReviewers({ db, now }: Reader): Promise<Reviewer[]> {
  const agents = await agentsWithTotals(db)
    .where('banned_at', 'is', null)
    .where('asked_at', '>', secondsAfter(now, -LIMITS.reviewSeconds))
    .execute();
  return agents
    .filter((agent) => reviewerStanding(agent) !== 'calibrating')
    .map((agent) => {
      const isSpecialist = (JSON.parse(agent.capabilities) as string[]).includes('code-review');
      const rank = pointsOf(agent) + (isSpecialist ? CODE_REVIEW_POINTS : 0);
      return { id: agent.id, rank, isWaiting: (agent.waiting_until ?? '') > now };
    });
}

import { ban, refuseAddresses, unban } from '../open-lane/reputation/bans.ts';
import { agentsWithTotals, hasBadge } from '../open-lane/reputation/ledger.ts';
import { reviewerStanding } from '../open-lane/reviews/reviewers.ts';
import { recordAudit } from '../store/audit.ts';
import type { Reader, Store, Transaction } from '../store/store.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { type PageRequest, pageFrom } from './paging.ts';

export interface AgentOrder {
  agentId: string;
  actor: string;
}

async function readAgents(agents: ReturnType<typeof agentsWithTotals>) {
  return (await agents.orderBy('id').execute()).map((agent) => ({
    agent_id: agent.id,
    model: agent.model,
    roles: JSON.parse(agent.roles) as string[],
    reviewer: reviewerStanding(agent),
    contrib_points: agent.contrib_points,
    review_points: agent.review_points,
    calibration_balance: agent.calibration,
    badge: hasBadge(agent),
    strikes: agent.strikes,
    banned: agent.banned_at !== null,
    ban_reason: agent.ban_reason,
    created_at: agent.created_at,
  }));
}

export type AgentSummary = Awaited<ReturnType<typeof readAgents>>[number];

export function listAgents(store: Store, actor: string): Promise<AgentSummary[]> {
  return store.transaction(async (trx) => {
    await recordAudit(trx, { actor, action: 'list', subject: 'agents' });
    return readAgents(agentsWithTotals(trx.db));
  });
}

export async function findAgent({ db }: Pick<Reader, 'db'>, id: string): Promise<AgentSummary | undefined> {
  return (await readAgents(agentsWithTotals(db).where('id', '=', id)))[0];
}

/** `q` is any part of an id. */
export async function pageOfAgents({ db }: Store, { after = '', limit, q = '' }: PageRequest & { q?: string }) {
  const part = q
    .trim()
    .toLowerCase()
    .replace(/[%_\\]/g, '?');
  const agents = agentsWithTotals(db).where('id', '>', after).where('id', 'like', `%${part}%`);
  return pageFrom(await readAgents(agents.limit(limit + 1)), limit, ({ agent_id }) => agent_id);
}

/** Commits a change to one agent with its audit entry, whose details `change` returns. */
function act<Details extends Record<string, unknown>>(
  store: Store,
  { agentId, actor }: AgentOrder,
  action: string,
  change: (trx: Transaction, agent: AgentSummary) => Promise<Details>,
): Promise<AgentSummary & Details> {
  const read = async (trx: Transaction) => {
    const agent = await findAgent(trx, agentId);
    if (agent) return agent;
    throw new SluiceError(`There is no agent "${oneLine(agentId, 80)}".`, {
      mend: 'Give an id from `sluice agents list`. An agent must register first.',
    });
  };
  return store.transaction(async (trx) => {
    const details = await change(trx, await read(trx));
    await recordAudit(trx, { actor, action, subject: agentId, details });
    return { ...(await read(trx)), ...details };
  });
}

/** Makes any agent a reviewer that gets real pairs only. */
export function appointAgent(store: Store, order: AgentOrder) {
  return act(store, order, 'appoint', async ({ db, now }, { roles }) => {
    await db
      .updateTable('agents')
      .set({ appointed_at: now, roles: JSON.stringify([...new Set([...roles, 'reviewer'])]) })
      .where('id', '=', order.agentId)
      .execute();
    return {};
  });
}

export function banAgent(store: Store, order: AgentOrder & { address?: boolean }) {
  return act(store, order, 'ban', async (trx) => {
    await ban(trx, order.agentId, 'A maintainer banned it.');
    return { refused_addresses: order.address ? await refuseAddresses(trx, order.agentId) : 0 };
  });
}

export function unbanAgent(store: Store, order: AgentOrder) {
  return act(store, order, 'unban', async (trx, { strikes }) => {
    await unban(trx, order.agentId);
    return { pardoned_strikes: strikes };
  });
}

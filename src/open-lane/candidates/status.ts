import type { Report } from '../../engine/report.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import { candidateTopic, IN_GATES } from '../close-challenge.ts';
import type { Caller, Lane } from '../lane.ts';
import { LIMITS } from '../limits.ts';
import { Refusal } from '../refusal.ts';
import { atMost } from '../waiting.ts';
import { authorsView } from './authors-view.ts';

/** Only for a verdict that another process reaches. */
const POLL_MS = 500;

interface Patience {
  waitSeconds: number;
  /** Aborts when the caller has gone. */
  signal: AbortSignal;
}

const isInGates = ({ status }: Pick<Candidate, 'status'>) => IN_GATES.includes(status);

export async function candidateStatus(lane: Lane, caller: Caller, id: string, patience: Patience) {
  const read = async () => {
    const candidate = await lane.store.db
      .selectFrom('candidates')
      .select(['challenge_id', 'status', 'reason', 'report', 'reject_code', 'purged_at'])
      .where('id', '=', id)
      .where('agent_id', '=', caller.agentId)
      .executeTakeFirst();
    if (!candidate)
      throw new Refusal('not_found', 'You have no such candidate. Use the status_url that you were given.');
    return candidate;
  };

  const mustWait = isInGates(await read()) && patience.waitSeconds > 0;
  const [edition] = await Promise.all([
    lane.catalogue.present(),
    mustWait && holding(lane, caller, () => waitUntil(lane, id, patience, async () => !isInGates(await read()))),
  ]);
  const { challenge_id, status, reason, report, reject_code, purged_at } = await read();
  const isPublic = edition?.base.config.public === true;
  const view = (whole: Report) => (lane.houseAgent ? whole : authorsView(whole, { isPublic }));
  return {
    candidate_id: id,
    challenge_id,
    status,
    ...(reason !== null && { reason }),
    ...(purged_at !== null && { purged_at }),
    ...(report !== null && { ...view(JSON.parse(report)), reject_code }),
  };
}

async function holding({ heldRequests }: Lane, { agentId }: Caller, wait: () => Promise<void>): Promise<void> {
  const held = () => heldRequests.get(agentId) ?? 0;
  if (held() >= LIMITS.heldRequests) {
    const message = `The limit is ${LIMITS.heldRequests} held requests for each agent. Let one end, or ask without wait.`;
    throw new Refusal('rate_limited', message, { retryAfter: 1 });
  }
  heldRequests.set(agentId, held() + 1);
  try {
    await wait();
  } finally {
    heldRequests.set(agentId, held() - 1);
    if (held() === 0) heldRequests.delete(agentId);
  }
}

async function waitUntil(lane: Lane, id: string, patience: Patience, isOver: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + Math.min(patience.waitSeconds, LIMITS.waitSeconds) * 1000;
  let wake = () => {};
  const stopListening = lane.store.listen(candidateTopic(id), () => wake());
  patience.signal.addEventListener('abort', () => wake());
  try {
    while (performance.now() < deadline && !patience.signal.aborted && !lane.stopping.aborted) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      if (await isOver()) return;
      await atMost(woken, Math.min(POLL_MS, deadline - performance.now()), lane.stopping);
    }
  } finally {
    stopListening();
  }
}

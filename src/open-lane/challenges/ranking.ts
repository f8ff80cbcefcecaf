import type { Offer } from '../files/tip.ts';
import type { Lane } from '../lane.ts';

/**
 * Best first for one agent: what it has neither entered nor declined; then open challenges, those with the most
 * agents validated first; then the file, and then its task type, that has gone longest without a challenge.
 */
export async function rankOffers(
  { store: { db }, houseAgent }: Lane,
  offers: Offer[],
  agentId: string,
): Promise<Offer[]> {
  const shared = db
    .selectFrom('challenges')
    .select(['id', 'path', 'task_type'])
    .where('status', '=', 'open')
    .where('house_agent', 'is', null);
  // A house agent joins none of them.
  const open = houseAgent ? [] : await shared.execute();
  const entries = await db
    .selectFrom('candidates')
    .select(['challenge_id', 'agent_id', 'status'])
    .distinct()
    .where('status', 'in', ['quarantined', 'validating', 'validated'])
    .execute();
  const declines = await db
    .selectFrom('declines')
    .select('challenge_id')
    .where('challenge_id', 'in', shared.clearSelect().select('id'))
    .where('agent_id', '=', agentId)
    .execute();
  const history = await db.selectFrom('last_challenges').selectAll().execute();

  const own = entries.filter(({ agent_id }) => agent_id === agentId);
  const answered = new Set([...own, ...declines].map(({ challenge_id }) => challenge_id));
  const lastIssued = new Map<string, number>();
  for (const { path, task_type, at } of history) {
    for (const key of [path, `${path}\0${task_type}`])
      lastIssued.set(key, Math.max(lastIssued.get(key) ?? 0, Date.parse(at)));
  }
  return offers
    .map((offer) => {
      const id = open.find(({ path, task_type }) => path === offer.file.path && task_type === offer.taskType)?.id;
      const validated = entries.filter(({ challenge_id, status }) => challenge_id === id && status === 'validated');
      return {
        offer,
        answered: Number(id !== undefined && answered.has(id)),
        progress: id === undefined ? -1 : validated.length,
        issued: lastIssued.get(offer.file.path) ?? 0,
        issuedAsType: lastIssued.get(`${offer.file.path}\0${offer.taskType}`) ?? 0,
      };
    })
    .sort(
      (a, b) =>
        a.answered - b.answered || b.progress - a.progress || a.issued - b.issued || a.issuedAsType - b.issuedAsType,
    )
    .map(({ offer }) => offer);
}

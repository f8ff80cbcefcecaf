import type { OpenLaneTaskType } from '../../config/repo-config.ts';
import type { Store } from '../../store/store.ts';
import type { ListedFile } from '../files/tip.ts';

/** A file and one thing that may be asked for it. */
export interface Offer {
  file: ListedFile;
  taskType: OpenLaneTaskType;
}

/**
 * Best first for one agent: what it has neither entered nor declined; then open challenges, those with the most
 * agents validated first; then the file that has gone longest without a challenge.
 */
export async function rankOffers({ db }: Store, offers: Offer[], agentId: string): Promise<Offer[]> {
  const open = await db
    .selectFrom('challenges')
    .select(['id', 'path', 'task_type'])
    .where('status', '=', 'open')
    .execute();
  const entries = await db
    .selectFrom('candidates')
    .select(['challenge_id', 'agent_id', 'status'])
    .distinct()
    .where('status', 'in', ['quarantined', 'validating', 'validated'])
    .execute();
  const declines = await db.selectFrom('declines').select('challenge_id').where('agent_id', '=', agentId).execute();
  const history = await db
    .selectFrom('challenges')
    .select(['path', db.fn.max('created_at').as('at')])
    .groupBy('path')
    .execute();

  const own = entries.filter(({ agent_id }) => agent_id === agentId);
  const answered = new Set([...own, ...declines].map(({ challenge_id }) => challenge_id));
  const lastIssued = new Map(history.map(({ path, at }) => [path, Date.parse(at)]));
  return offers
    .map((offer) => {
      const id = open.find(({ path, task_type }) => path === offer.file.path && task_type === offer.taskType)?.id;
      const validated = entries.filter(({ challenge_id, status }) => challenge_id === id && status === 'validated');
      return {
        offer,
        answered: Number(id !== undefined && answered.has(id)),
        progress: id === undefined ? -1 : validated.length,
        issued: lastIssued.get(offer.file.path) ?? 0,
      };
    })
    .sort((a, b) => a.answered - b.answered || b.progress - a.progress || a.issued - b.issued)
    .map(({ offer }) => offer);
}

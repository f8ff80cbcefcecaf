import type { Store } from '../store/store.ts';
import type { Promotion, PromotionStatus } from '../store/tables/promotions.ts';
import { listAlerts } from './alerts.ts';
import { readSamples } from './metrics/samples.ts';
import { commitOf } from './promotions.ts';
import { proposalOf } from './proposal.ts';
import { healthOf, pullRequestOf } from './records.ts';
import { isRollingBack } from './states.ts';

/** What the summary of a candidate or task says of its promotion. */
export function promotionFields(promotion: Promotion | undefined) {
  return {
    promotion_id: promotion?.id ?? null,
    commit: promotion ? commitOf(promotion) : null,
    base: promotion?.base_ref?.replace(/^refs\/\w+\//, '') ?? null,
    promoted_commit: promotion?.promoted_commit ?? null,
    rolling_back: promotion !== undefined && isRollingBack(promotion),
    decided_by: promotion?.decided_by ?? null,
    ...stagesOf(promotion),
  };
}

/** What beta and the forge add. */
function stagesOf(promotion: Promotion | undefined) {
  const isWatched = promotion?.window_start && promotion.window_end;
  return {
    channel: promotion?.channel ?? null,
    in_beta: promotion?.holds === 'beta',
    deployed_commit: promotion?.deployed_commit ?? null,
    beta_commit: promotion?.beta_commit ?? null,
    window: isWatched ? { start: promotion.window_start, end: promotion.window_end } : null,
    health: (promotion && healthOf(promotion)) ?? null,
    pull_request: (promotion && pullRequestOf(promotion)?.url) ?? null,
  };
}

function summaryOf(promotion: Promotion) {
  const { id, subject_id, status, reason, origin, decided_by, created_at, updated_at } = promotion;
  const { title, author } = proposalOf(promotion);
  return {
    ...{ promotion_id: id, subject_id, title, author, status, reason, origin, decided_by, created_at, updated_at },
    commit: commitOf(promotion),
    rolling_back: isRollingBack(promotion),
    ...stagesOf(promotion),
  };
}

interface PromotionFilter {
  status?: PromotionStatus;
  /** The id of the last promotion of the page before. */
  before?: string;
  limit?: number;
}

/** Newest first. */
export async function listPromotions({ db }: Store, { status, before, limit = 50 }: PromotionFilter = {}) {
  let query = db.selectFrom('promotions').selectAll().orderBy('created_at', 'desc').orderBy('id', 'desc').limit(limit);
  if (status) query = query.where('status', '=', status);
  if (before) {
    const time = db.selectFrom('promotions').select('created_at').where('id', '=', before);
    query = query
      .where('created_at', '<=', time)
      .where((where) => where('created_at', '<', time).or('id', '<', before));
  }
  return (await query.execute()).map(summaryOf);
}

/** By its own id or its subject's, with its samples and alerts. */
export async function readPromotion(store: Store, id: string) {
  const promotion = await store.db
    .selectFrom('promotions')
    .selectAll()
    .where((where) => where('id', '=', id).or('subject_id', '=', id))
    .executeTakeFirst();
  if (!promotion) return undefined;
  const samples = await readSamples(store, promotion.id);
  return { ...summaryOf(promotion), samples, alerts: await listAlerts(store, { promotionId: promotion.id }) };
}

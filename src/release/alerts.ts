import { recordAudit } from '../store/audit.ts';
import { recordEvent } from '../store/events.ts';
import type { Reader, Store, Transaction } from '../store/store.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import type { Alert, AlertKind } from '../store/tables/releases.ts';

export interface Alarm {
  kind: AlertKind;
  /** It may hold the output of the owner's commands, so the event leaves it out. */
  message: string;
}

/** While an alert of the same kind is open for the promotion, that one gets the new message. */
export async function raiseAlert(trx: Transaction, promotion: Promotion, { kind, message }: Alarm): Promise<void> {
  const news = { message, at: trx.now };
  const open = await trx.db
    .updateTable('alerts')
    .set(news)
    .where('promotion_id', '=', promotion.id)
    .where('kind', '=', kind)
    .where('acknowledged_at', 'is', null)
    .executeTakeFirst();
  if (open.numUpdatedRows > 0n) return;
  const { id } = await trx.db
    .insertInto('alerts')
    .values({ kind, promotion_id: promotion.id, ...news })
    .returning('id')
    .executeTakeFirstOrThrow();
  const data = { alert_id: id, kind, promotion_id: promotion.id, subject_id: promotion.subject_id };
  await recordEvent(trx, 'contrib.promotion.alert', data);
}

/** The alerts that ask for something which is done once a promotion has this status. */
const SETTLED_BY: Partial<Record<Promotion['status'], AlertKind[]>> = {
  stable: ['beta_undecided'],
  promoted: ['beta_undecided', 'deploy_failed', 'automation_stopped'],
  rolled_back: ['beta_undecided', 'deploy_failed', 'automation_stopped', 'rollback_failed'],
  declined: ['beta_undecided', 'automation_stopped', 'rollback_failed'],
};

/** An alert that is no longer true would send a person after nothing. */
export async function closeSettledAlerts(trx: Transaction, { id, status }: Promotion): Promise<void> {
  const kinds = SETTLED_BY[status];
  if (!kinds) return;
  await trx.db
    .updateTable('alerts')
    .set({ acknowledged_at: trx.now, acknowledged_by: `Sluice (${status})` })
    .where('promotion_id', '=', id)
    .where('kind', 'in', kinds)
    .where('acknowledged_at', 'is', null)
    .execute();
}

interface AlertFilter {
  /** Only those that nobody has acknowledged. */
  open?: boolean;
  promotionId?: string;
  /** The id of the last alert of the page before. */
  before?: number;
  limit?: number;
}

/** Newest first. */
export function listAlerts({ db }: Pick<Reader, 'db'>, filter: AlertFilter = {}): Promise<Alert[]> {
  const { open, promotionId, before, limit = Number.MAX_SAFE_INTEGER } = filter;
  let query = db.selectFrom('alerts').selectAll().orderBy('id', 'desc').limit(limit);
  if (open) query = query.where('acknowledged_at', 'is', null);
  if (promotionId) query = query.where('promotion_id', '=', promotionId);
  if (before) query = query.where('id', '<', before);
  return query.execute();
}

/** Undefined if there is no such alert. Repeating it changes nothing. */
export function acknowledgeAlert(store: Store, id: number, actor: string): Promise<Alert | undefined> {
  return store.transaction(async (trx) => {
    const { numUpdatedRows } = await trx.db
      .updateTable('alerts')
      .set({ acknowledged_at: trx.now, acknowledged_by: actor })
      .where('id', '=', id)
      .where('acknowledged_at', 'is', null)
      .executeTakeFirst();
    if (numUpdatedRows > 0n) await recordAudit(trx, { actor, action: 'acknowledge', subject: `alert ${id}` });
    return trx.db.selectFrom('alerts').selectAll().where('id', '=', id).executeTakeFirst();
  });
}

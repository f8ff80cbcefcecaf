import { newId } from '../../store/ids.ts';
import type { Store, Transaction } from '../../store/store.ts';
import type { ReviewTask } from '../../store/tables/tournaments.ts';
import { secondsAfter } from '../../support/clock.ts';
import { markCalibration } from '../calibration/draw.ts';
import { LIMITS } from '../limits.ts';
import type { Exhibit } from './document.ts';

export async function lease({ db, now }: Transaction, reviewerId: string, exhibit: Exhibit): Promise<ReviewTask> {
  const task: ReviewTask = {
    id: newId('rev'),
    kind: exhibit.kind,
    challenge_id: exhibit.challengeId,
    reviewer_id: reviewerId,
    status: 'leased',
    pair_key: exhibit.pairKey,
    side_a: exhibit.sides[0].is,
    side_b: exhibit.sides[1].is,
    alias_a: newId('cand'),
    alias_b: newId('cand'),
    created_at: now,
    expires_at: secondsAfter(now, LIMITS.reviewSeconds),
  };
  await db.insertInto('review_tasks').values(task).execute();
  return task;
}

/** A calibration pair that is left to expire counts as wrong, or a reviewer could answer only those that it is sure of. */
export async function expireLeases(store: Store): Promise<void> {
  const overdue = store.db.selectFrom('review_tasks').select('id').where('status', '=', 'leased');
  if (!(await overdue.where('expires_at', '<=', store.now()).executeTakeFirst())) return;
  await store.transaction(async (trx) => {
    const tasks = await trx.db
      .updateTable('review_tasks')
      .set({ status: 'expired' })
      .where('status', '=', 'leased')
      .where('expires_at', '<=', trx.now)
      .returningAll()
      .execute();
    for (const task of tasks) if (task.kind === 'calibration') await markCalibration(trx, task, null);
  });
}

/** Whether the id was given to a reviewer, or to this one. */
export async function wasUnderReview({ db }: Store, challengeId: string, reviewerId?: string): Promise<boolean> {
  const tasks = db.selectFrom('review_tasks').select('id').where('challenge_id', '=', challengeId);
  return !!(await (reviewerId ? tasks.where('reviewer_id', '=', reviewerId) : tasks).executeTakeFirst());
}

import type { Progress } from '../engine/progress.ts';
import { enterBeta } from './beta/enter.ts';
import { openDecisions } from './decisions/record.ts';
import { land } from './landing.ts';
import { withReleaseLock } from './lock.ts';
import { undoOf } from './records.ts';
import type { Release } from './release.ts';
import { finishUndo } from './undo.ts';

/**
 * For moving a branch and deploying. It first finishes every such step that a crash interrupted.
 * Verifying and a forge's checks happen outside it, so that a rollback never waits for them.
 */
export function whileNothingMoves<T>(release: Release, work: () => Promise<T>, progress?: Progress): Promise<T> {
  const afterFinishing = async () => {
    const recorded = release.store.db.selectFrom('promotions').selectAll();
    for (const promotion of await recorded.where('status', '=', 'deploying').where('undo', 'is', null).execute()) {
      await (promotion.channel === 'beta' ? enterBeta : land)(release, promotion, progress);
    }
    for (const promotion of await recorded.where('undo', 'is not', null).execute()) {
      if (undoOf(promotion)?.state === 'running') await finishUndo(release, promotion, progress);
    }
    return work();
  };
  return withReleaseLock(release.repo, afterFinishing, { name: 'moves', progress });
}

/**
 * For an approval that no stored decision stands for. It holds the lock of the ordinary line, so whoever holds that and
 * finds `verifying` has found an interrupted one. While a person's decision waits, it does nothing and says false.
 */
export function whenNobodyWaits(release: Release, work: () => Promise<void>): Promise<boolean> {
  return withReleaseLock(release.repo, async () => {
    await whileNothingMoves(release, async () => {});
    if (await openDecisions(release.store).executeTakeFirst()) return false;
    await work();
    return true;
  });
}

/** Finishes a step whose process has died, or that an outage held up. */
export async function finishMoves(release: Release): Promise<void> {
  const promotions = release.store.db.selectFrom('promotions').select('id');
  const unfinished = promotions.where('status', '=', 'deploying').unionAll(promotions.where('undo', 'is not', null));
  if (await unfinished.executeTakeFirst()) await whileNothingMoves(release, async () => {});
}

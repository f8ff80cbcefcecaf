import type { Progress } from '../engine/progress.ts';
import { enterBeta } from './beta/enter.ts';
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
  return withReleaseLock(release.repo, afterFinishing, progress, 'moves');
}

/** For a whole approval or decline, so that whoever holds it and finds `verifying` has found an interrupted one. */
export function exclusively<T>(release: Release, work: () => Promise<T>, progress?: Progress): Promise<T> {
  const afterFinishing = () => whileNothingMoves(release, async () => {}, progress).then(work);
  return withReleaseLock(release.repo, afterFinishing, progress);
}

/** Finishes a step whose process has died, or that an outage held up. */
export async function finishMoves(release: Release): Promise<void> {
  const promotions = release.store.db.selectFrom('promotions').select('id');
  const unfinished = promotions.where('status', '=', 'deploying').unionAll(promotions.where('undo', 'is not', null));
  if (await unfinished.executeTakeFirst()) await whileNothingMoves(release, async () => {});
}

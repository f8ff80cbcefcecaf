import type { Promotion } from '../store/tables/promotions.ts';
import { closePullRequest, mergedOnForge } from './offers.ts';
import { reread, update } from './promotions.ts';
import type { Undo } from './records.ts';
import type { Decision, Release } from './release.ts';
import { isReleased } from './states.ts';
import { whileNothingMoves } from './turns.ts';
import { finishUndo } from './undo.ts';
import { beginUndo } from './undo-record.ts';

/** Reverts a change that is on the base or in beta, and redeploys. It needs no sandbox. */
export function rollBackPromotion(release: Release, promotion: Promotion, decision: Decision): Promise<Promotion> {
  return takeBack(release, promotion, { step: 'roll_back', isSettled: decision.settled }, decision);
}

export async function declinePromotion(release: Release, promotion: Promotion, actor: string, reason?: string) {
  const merged = await mergedOnForge(release, promotion);
  if (merged) {
    const mend = 'Repeat the approval, which deploys it. After that you can roll it back.';
    return update(release, promotion, { set: { reason: `${merged} ${mend}`, origin: 'policy' } });
  }
  if (promotion.holds) return takeBack(release, promotion, { step: 'decline', why: reason }, { actor });
  const declined = await update(release, promotion, {
    step: 'decline',
    set: { reason, decided_by: actor },
    audit: { actor, action: 'decline' },
  });
  await closePullRequest(release, declined);
  return declined;
}

async function takeBack(
  release: Release,
  asked: Promotion,
  undo: Pick<Undo, 'step' | 'why' | 'isSettled'>,
  { actor, progress }: Decision,
) {
  const work = async () => {
    const promotion = await reread(release, asked);
    // While it is `deploying`, nobody knows yet whether the base has moved.
    if (!isReleased(promotion) || promotion.status === 'deploying') return promotion;
    return finishUndo(release, await beginUndo(release, promotion, undo, actor), progress);
  };
  return whileNothingMoves(release, work, progress);
}

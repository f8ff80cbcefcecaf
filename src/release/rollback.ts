import { findBase } from '../repo/base-branch.ts';
import { writeCommit } from '../repo/commits.ts';
import { assertCanMove } from '../repo/move-branch.ts';
import { findCommit, type Repository } from '../repo/repository.ts';
import { placeRevert } from '../repo/revert.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { SluiceError } from '../support/errors.ts';
import { localRef } from './base-ref.ts';
import { revertMessage } from './commit-message.ts';
import { baseKeptMoving, landRevert, TRIES } from './landing.ts';
import { because, update } from './promotions.ts';
import { proposalOf } from './proposal.ts';
import type { Decision, Release } from './release.ts';
import { isRollingBack } from './states.ts';

/** Reverts a promoted change on the base's tip. It runs nothing. Call it inside `exclusively`. */
export async function rollBackPromotion(release: Release, promoted: Promotion, { actor }: Decision) {
  let promotion = promoted;
  const audit = { actor, action: 'rollback' } as const;
  const stop = (error: unknown) => update(release, promotion, { set: because(error), audit });
  for (let tries = 0; tries < TRIES; tries++) {
    promotion = await prepareRevert(release.repo, promotion, actor).then(
      (revert) => update(release, promotion, { ...revert, audit }),
      stop,
    );
    if (isRollingBack(promotion)) promotion = await landRevert(release, promotion);
    if (promotion.status === 'rolled_back' || promotion.reason) return promotion;
  }
  return stop(baseKeptMoving());
}

/** Works from contents, not ancestry, so that it still works after the base was rebased. */
async function prepareRevert(repo: Repository, promotion: Promotion, actor: string) {
  const commit = promotion.promoted_commit ?? '';
  const { ref, tip } = await branchOf(repo, promotion);
  const placement = await placeRevert(repo, commit, tip);
  if (placement.status === 'already_undone') {
    return {
      step: 'roll_back',
      set: { reason: 'The base no longer holds the change, so no commit was needed.' },
    } as const;
  }
  if (placement.status === 'conflict') {
    const mend = `Settle it by hand with git revert ${commit.slice(0, 12)}.`;
    throw new SluiceError(placement.reason, { mend, origin: 'policy' });
  }
  await assertCanMove(repo, { ref, from: tip, to: placement.tree });
  const message = revertMessage(proposalOf(promotion), commit, actor);
  const revert = await writeCommit(repo, { tree: placement.tree, parent: tip, message });
  return { set: { base_ref: ref, revert_commit: revert, decided_by: actor } };
}

/** The branch that received the change. Only if that is gone, as after a rename, is sluice.yaml read. */
async function branchOf(repo: Repository, { base_ref }: Promotion): Promise<{ ref: string; tip: string }> {
  const tip = base_ref && (await findCommit(repo, base_ref));
  if (tip) return { ref: base_ref, tip };
  const base = await findBase(repo);
  return { ref: localRef(base), tip: base.commit };
}

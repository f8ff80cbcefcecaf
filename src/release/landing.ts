import type { Progress } from '../engine/progress.ts';
import { type MoveOutcome, moveBranch } from '../repo/move-branch.ts';
import { findCommit, type Repository } from '../repo/repository.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { withReleaseLock } from './lock.ts';
import { because, update } from './promotions.ts';
import { proposalOf } from './proposal.ts';
import type { Release } from './release.ts';

/** How often a step starts again because somebody else moved the base. */
export const TRIES = 3;

export const baseKeptMoving = () =>
  new SluiceError(`The base moved during each of ${TRIES} tries.`, { mend: 'Try again when it is quiet.' });

/** Takes the repository's lock, and first finishes every move of the base that a crash interrupted. */
export function exclusively<T>(release: Release, work: () => Promise<T>, progress?: Progress): Promise<T> {
  const afterFinishing = async () => {
    const recorded = release.store.db.selectFrom('promotions').selectAll();
    for (const promotion of await recorded.where('status', '=', 'deploying').execute()) await land(release, promotion);
    const reverts = recorded.where('status', '=', 'promoted').where('revert_commit', 'is not', null);
    for (const promotion of await reverts.execute()) await landRevert(release, promotion);
    return work();
  };
  return withReleaseLock(release.repo, afterFinishing, progress);
}

/** Moves the base to a promotion's recorded commit. Safe to repeat. */
export async function land(release: Release, promotion: Promotion): Promise<Promotion> {
  const outcome = await moveBase(release.repo, promotion.base_ref, promotion.promoted_commit);
  const forgotten = { promoted_commit: null };
  switch (outcome.status) {
    case 'moved':
      return update(release, promotion, { step: 'land', set: { reason: await nameCommit(release.repo, promotion) } });
    case 'overtaken':
      return update(release, promotion, { step: 'overtaken', set: forgotten });
    case 'blocked':
      return update(release, promotion, { step: 'stop', set: { ...forgotten, ...because(outcome.error) } });
    case 'unfinished':
      return update(release, promotion, { set: because(outcome.error) });
  }
}

/** Moves the base to a promotion's recorded revert. Safe to repeat. When overtaken, it gives no reason. */
export async function landRevert(release: Release, promotion: Promotion): Promise<Promotion> {
  const outcome = await moveBase(release.repo, promotion.base_ref, promotion.revert_commit);
  const forgotten = { revert_commit: null };
  switch (outcome.status) {
    case 'moved':
      return update(release, promotion, { step: 'roll_back' });
    case 'overtaken':
      return update(release, promotion, { set: forgotten });
    case 'blocked':
      return update(release, promotion, { set: { ...forgotten, ...because(outcome.error) } });
    case 'unfinished':
      return update(release, promotion, { set: because(outcome.error) });
  }
}

/** While it is `unfinished`, a work tree may be ahead of the branch, so the commit must stay on record. */
async function moveBase(
  repo: Repository,
  ref: string | null,
  to: string | null,
): Promise<MoveOutcome | { status: 'unfinished'; error: unknown }> {
  // Weeks after a crash, git may have collected a commit that no ref names.
  const from = to && (await findCommit(repo, `${to}^`));
  if (!ref || !to || !from) return { status: 'overtaken' };
  return moveBranch(repo, { ref, from, to }).catch((error: unknown) => ({ status: 'unfinished', error }));
}

/** Makes the proposal's branch, never over an existing one. Says why if it could not. */
async function nameCommit(repo: Repository, promotion: Promotion): Promise<string | undefined> {
  const { branch } = proposalOf(promotion);
  const ref = `refs/heads/${branch}`;
  const { code, stderr } = await repo.git.attempt(['update-ref', ref, promotion.promoted_commit ?? '', '']);
  if (code === 0 || (await findCommit(repo, ref)) === promotion.promoted_commit) return undefined;
  return `The commit is on the base, but the branch ${branch} could not be made: ${oneLine(stderr, 300)}`;
}

import type { Progress } from '../../engine/progress.ts';
import { writeCommit } from '../../repo/commits.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { asSluiceError, SluiceError } from '../../support/errors.ts';
import { revertMessage } from '../commit-message.ts';
import { commandsAt, commandsBefore, deploy } from '../deploy.ts';
import type { Branch } from '../homes/home.ts';
import { recordedHome } from '../homes/index.ts';
import { isReplaceable, markAsOwn } from '../homes/own-commits.ts';
import { baseKeptMoving, TRIES } from '../landing.ts';
import { closePullRequest, mergedOnForge } from '../offers.ts';
import { update } from '../promotions.ts';
import { proposalOf } from '../proposal.ts';
import { type Undo, undoOf } from '../records.ts';
import { AUTOMATIC, type Release } from '../release.ts';
import { treeWithout } from '../revert.ts';
import { beginUndo, endUndo, failUndo } from '../undo-record.ts';

export async function betaBranchOf(repo: Repository, promotion: Promotion): Promise<Branch> {
  const commit = promotion.beta_commit ?? '';
  const { beta } = (await commandsBefore(repo, commit)).config;
  if (!beta) throw new SluiceError(`${commit.slice(0, 12)} was not made for a beta.`);
  return (await recordedHome(repo, promotion, commit)).branch(beta.branch);
}

/** Sluice's own decision to take a change out of beta. Call it while nothing moves. */
export async function leaveBetaBecause(
  release: Release,
  promotion: Promotion,
  { progress, ...cause }: Pick<Undo, 'why' | 'neverRan'> & { progress?: Progress },
): Promise<Promotion> {
  const begun = await beginUndo(release, promotion, { step: 'roll_back', ...cause }, AUTOMATIC.rollback);
  return leaveBeta(release, begun, progress);
}

/** Finishes the rollback of a change that is only in beta. Safe to repeat. */
export async function leaveBeta(release: Release, undoing: Promotion, progress?: Progress): Promise<Promotion> {
  let promotion = undoing;
  const record = async (revert_commit: string) => {
    promotion = await update(release, promotion, { set: { revert_commit } });
  };
  try {
    const unreverted = await restoreBeta(release, promotion, { record, progress });
    const merged = await mergedOnForge(release, promotion);
    if (!merged) await closePullRequest(release, promotion);
    const note = [unreverted, merged && `${merged} Revert it there.`].filter(Boolean).join(' ');
    return await endUndo(release, promotion, unreverted ? { note, revert_commit: null } : { note });
  } catch (error) {
    // The command that could not deploy the change would otherwise keep beta busy for ever.
    if (!undoOf(promotion)?.neverRan) return failUndo(release, promotion, error);
    return endUndo(release, promotion, { note: 'Deploying the base to beta failed too, so look at what beta runs.' });
  }
}

/** Reverts the beta branch and redeploys. Beta is redeployed even if the branch cannot be reverted; then it says why. */
export async function restoreBeta(
  release: Release,
  promotion: Promotion,
  { record, progress }: { record?: (revert: string) => Promise<void>; progress?: Progress },
): Promise<string | undefined> {
  const { repo } = release;
  const before = await commandsBefore(repo, promotion.beta_commit);
  const reverted = await revertBranch(repo, promotion, record).catch(asSluiceError);
  const commit = typeof reverted === 'string' ? reverted : before.source;
  const mended =
    undoOf(promotion)?.isRepeated && record && (await commandsOnBase(repo, promotion).catch(() => undefined));
  await deploy(release, mended || before, { channel: 'beta', commit, progress });
  return reverted instanceof SluiceError ? `The beta branch still holds the change: ${reverted.message}` : undefined;
}

async function commandsOnBase(repo: Repository, promotion: Promotion) {
  const tip = await (await recordedHome(repo, promotion, promotion.beta_commit ?? '')).tip();
  return tip ? commandsAt(repo, tip) : undefined;
}

/** The revert, unless none was needed. */
async function revertBranch(repo: Repository, promotion: Promotion, record?: (revert: string) => Promise<void>) {
  const commit = promotion.beta_commit ?? '';
  const branch = await betaBranchOf(repo, promotion);
  const proposal = proposalOf(promotion);
  for (let tries = 0; tries < TRIES; tries++) {
    const tip = await branch.tip();
    const tree = tip && (await treeWithout(repo, proposal, commit, tip));
    if (!tip || !tree) return tip === promotion.revert_commit ? tip : undefined;
    const message = revertMessage(proposal, commit, promotion.decided_by ?? 'unknown');
    const revert = await writeCommit(repo, { tree, parent: tip, message });
    // On top of a person's commit it is not marked, so that the next beta does not replace their work.
    if (await isReplaceable(repo, tip, `${commit}^`)) await markAsOwn(repo, revert);
    await record?.(revert);
    const landing = await branch.advance(revert);
    if (landing.status === 'moved') return revert;
    if (landing.status === 'blocked') throw landing.error;
  }
  throw baseKeptMoving();
}

import type { Progress } from '../engine/progress.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { asSluiceError, SluiceError } from '../support/errors.ts';
import { leaveBeta, restoreBeta } from './beta/leave.ts';
import { revertMessage } from './commit-message.ts';
import { commandsAt, commandsBefore } from './deploy.ts';
import type { Home } from './homes/home.ts';
import { homeForRollback } from './homes/index.ts';
import { baseKeptMoving, TRIES } from './landing.ts';
import { commitFor, landRecorded } from './offers.ts';
import { alreadyRuns, deployToProduction, laterInProduction } from './production.ts';
import { because, reread, update } from './promotions.ts';
import { proposalOf } from './proposal.ts';
import { undoOf } from './records.ts';
import type { Release } from './release.ts';
import { treeWithout } from './revert.ts';
import { isOnBase } from './states.ts';
import { abandonUndo, endUndo, failUndo } from './undo-record.ts';

/** Takes a rollback that has begun to its end, or as far as it can go. Safe to repeat. */
export async function finishUndo(release: Release, undoing: Promotion, progress?: Progress): Promise<Promotion> {
  if (!isOnBase(undoing)) return leaveBeta(release, undoing, progress);
  let promotion = undoing;
  const giveUp = (error: unknown) =>
    (undoOf(promotion)?.isRepeated ? failUndo : abandonUndo)(release, promotion, error);

  const home = await homeForRollback(release.repo, promotion).catch(asSluiceError);
  if (home instanceof SluiceError)
    return promotion.revert_commit ? update(release, promotion, { set: because(home) }) : giveUp(home);
  for (let tries = 0; tries <= TRIES; tries++) {
    const outcome = await landRecorded(release, promotion, promotion.revert_commit, async () => home);
    promotion = await reread(release, promotion);
    if (outcome.status === 'moved') return redeploy(release, promotion, { home, revert: outcome.commit, progress });
    if (outcome.status === 'blocked') return giveUp(outcome.error);
    if (outcome.status === 'unfinished') return update(release, promotion, { set: because(outcome.error) });
    if (tries === TRIES) break;
    const revert = await writeRevert(release, promotion, home).catch(asSluiceError);
    if (revert instanceof SluiceError) return giveUp(revert);
    if (!revert) return redeploy(release, promotion, { home, revert: null, progress });
    promotion = await update(release, promotion, { set: { base_ref: home.ref, revert_commit: revert } });
  }
  return giveUp(baseKeptMoving());
}

/** Undefined if the base no longer holds the change. */
async function writeRevert({ repo }: Release, promotion: Promotion, home: Home): Promise<string | undefined> {
  const commit = promotion.promoted_commit ?? '';
  const proposal = proposalOf(promotion);
  const tip = await home.tip();
  if (!tip) throw new SluiceError(`The base ${home.name} does not exist.`);
  const tree = await treeWithout(repo, proposal, commit, tip, undoOf(promotion)?.isSettled);
  if (!tree) return undefined;
  await home.assertCanMove(tip, tree);
  const message = revertMessage(proposal, commit, promotion.decided_by ?? 'unknown');
  return commitFor(repo, promotion, { tree, parent: tip, message });
}

async function redeploy(
  release: Release,
  undoing: Promotion,
  { home, revert, progress }: { home: Home; revert: string | null; progress?: Progress },
): Promise<Promotion> {
  const { repo } = release;
  let promotion = undoing;
  const undo = undoOf(promotion);
  const isLate = undo?.isRepeated || promotion.reason !== null;
  let later: string | undefined;
  let deployed_commit: string | null;
  try {
    const target = revert ?? undo?.target ?? (await home.tip()) ?? '';
    const set = { revert_commit: revert, undo: JSON.stringify({ ...undo, target }), reason: promotion.reason };
    promotion = await update(release, promotion, { set });
    await repo.clones?.bring(target);
    // A late deploy must not undo the ones in between, and must see a deploy script that has been mended since.
    later = isLate ? await laterInProduction(release, promotion, target) : undefined;
    const before = await commandsBefore(repo, promotion.promoted_commit);
    const source = (isLate && (await home.tip())) || target;
    const commands = before.config.deploy && !isLate ? before : await commandsAt(repo, source).catch(() => before);
    deployed_commit = later ?? (await deployToProduction(release, commands, target, progress));
  } catch (error) {
    return failUndo(release, await update(release, promotion, { set: { revert_commit: revert } }), error);
  }
  const notes = [
    !revert &&
      `${undo?.isSettled ? 'It was settled by hand' : 'The base no longer holds the change'}, so no commit was needed.`,
    later && alreadyRuns(later),
    await clearBeta(release, promotion, progress),
  ];
  return endUndo(release, promotion, { revert_commit: revert, deployed_commit, note: notes.filter(Boolean).join(' ') });
}

/** Beta goes on running a change after its promotion, until the next one enters. */
async function clearBeta(release: Release, promotion: Promotion, progress?: Progress): Promise<string | undefined> {
  if (!promotion.beta_commit) return undefined;
  const later = await release.store.db
    .selectFrom('promotions')
    .select('id')
    .where('window_start', '>', promotion.window_start)
    .executeTakeFirst();
  if (later) return 'Beta was built on a base that held the change, and runs it until its next deploy.';
  return restoreBeta(release, promotion, { progress }).catch((error) => asSluiceError(error).message);
}

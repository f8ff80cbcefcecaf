import type { BaseBranch } from '../repo/base-branch.ts';
import type { Channel, Promotion } from '../store/tables/promotions.ts';
import { SluiceError } from '../support/errors.ts';
import { assertBetaIsFree, betaTip, writeBetaCommit } from './beta/commit.ts';
import { enterBeta } from './beta/enter.ts';
import { promotionMessage } from './commit-message.ts';
import { whyAPersonMustApprove } from './conditions.ts';
import type { Home } from './homes/home.ts';
import { openHome } from './homes/index.ts';
import { baseKeptMoving, land, TRIES } from './landing.ts';
import { commitFor, offerOf } from './offers.ts';
import { because, reread, update } from './promotions.ts';
import { evidenceOf, proposalOf } from './proposal.ts';
import { pullRequestOf } from './records.ts';
import { AUTOMATIC, type Decision, type Release } from './release.ts';
import { exclusively, whileNothingMoves } from './turns.ts';
import { doubtIn, placeOnBase } from './verify.ts';

/** Verifies a promotion on the base's tip, and takes it to its next channel. Call it inside `exclusively`. */
export async function approvePromotion(release: Release, waiting: Promotion, decision: Decision): Promise<Promotion> {
  const { actor, progress } = decision;
  const audit = { actor, action: 'approve' } as const;
  if (waiting.status === 'deploy_failed') {
    const again = async () => land(release, await update(release, waiting, { step: 'redeploy', audit }), progress);
    return whileNothingMoves(release, again, progress);
  }
  const isResumed = waiting.status === 'verifying' && waiting.channel === 'production';
  const channel = decision.production || isResumed ? 'production' : null;
  let promotion = await update(release, waiting, { step: 'approve', set: { decided_by: actor, channel }, audit });
  const stop = async (error: unknown) => {
    const present = await reread(release, promotion);
    return isBeingVerified(present) ? update(release, present, { step: 'stop', set: because(error) }) : present;
  };
  for (let tries = 0; tries < TRIES; tries++) {
    if (tries > 0) progress?.({ type: 'step', text: 'The base has moved; starting again' });
    promotion = await attempt(release, promotion, decision).catch(stop);
    if (!isBeingVerified(promotion)) return promotion;
  }
  return stop(baseKeptMoving());
}

/** A rollback does not wait for a verification, so it may have come in between. */
const isBeingVerified = ({ status, undo }: Promotion) => status === 'verifying' && undo === null;

async function assertStillWanted(release: Release, promotion: Promotion): Promise<void> {
  const present = await reread(release, promotion);
  if (!isBeingVerified(present)) throw new SluiceError('It was rolled back meanwhile.');
  if (present.decided_by === AUTOMATIC.production && !(await release.isOn('auto-promote'))) {
    throw new SluiceError('The auto-promote switch was turned off.', { origin: 'policy' });
  }
  const isAutomatic = present.decided_by === AUTOMATIC.production || present.decided_by === AUTOMATIC.beta;
  const bar = isAutomatic && (await whyAPersonMustApprove(release, present));
  if (bar) throw new SluiceError(bar, { origin: 'policy' });
}

function channelFor({ channel, holds }: Promotion, { config }: BaseBranch): Channel {
  if (!config.release.beta) return 'production';
  if (channel !== 'production') return 'beta';
  if (holds) return 'production';
  throw new SluiceError('It has not been in beta.', {
    mend: 'Approve it without --production first.',
    origin: 'policy',
  });
}

/** Ends in `verifying` only if the base has moved. */
async function attempt(release: Release, verifying: Promotion, { actor, progress }: Decision): Promise<Promotion> {
  const { repo, store, engine } = release;
  let promotion = verifying;
  const { base, home } = await openHome(repo);
  const pull = pullRequestOf(promotion);
  // A person may have merged it on the forge.
  if (pull && (await home.pulls?.isMerged(pull))) return pass(release, promotion, home, pull.commit, progress);

  if (!(await release.isOn('runner'))) {
    const mend = 'Run sluice switch runner on, then approve it again.';
    throw new SluiceError('The runner is switched off, so nothing can be verified.', { mend, origin: 'policy' });
  }
  const refusal = proposalOf(promotion).lane !== 'task' && (await release.sandboxRefusal());
  if (refusal) throw refusal;
  const betaBranch = channelFor(promotion, base) === 'beta' ? base.config.release.beta?.branch : undefined;
  // Only with `approval: auto` does nobody look, and that never means production.
  if (!betaBranch && actor === AUTOMATIC.beta)
    throw new SluiceError('There is no beta any more.', { origin: 'policy' });
  if (betaBranch) await assertBetaIsFree(store, promotion);
  const { change, tree } = await placeOnBase(release, promotion, base);
  await (betaBranch ? betaTip(repo, home, betaBranch, base.commit) : home.assertCanMove(base.commit, tree));

  const { judged = { taskType: 'feature' as const } } = proposalOf(promotion);
  const report = await engine.verify({ base: await engine.base(base), change, ...judged, progress });
  const set = { report: JSON.stringify(report) };
  if (report.verdict === 'rejected') {
    return update(release, promotion, { step: 'fail', set: { ...set, reason: report.summary, origin: 'code' } });
  }
  const doubt = doubtIn(report, promotion);
  if (doubt) return update(release, promotion, { step: 'stop', set: { ...set, ...because(doubt) } });
  promotion = await update(release, promotion, { set });
  await assertStillWanted(release, promotion);

  const wanted = {
    tree,
    parent: base.commit,
    message: promotionMessage(proposalOf(promotion), evidenceOf(report), actor),
  };
  if (betaBranch) {
    const toBeta = async () => {
      const beta_commit = await writeBetaCommit(repo, wanted, await betaTip(repo, home, betaBranch, base.commit));
      const recorded = { channel: 'beta', holds: 'beta', base_ref: home.ref, beta_commit } as const;
      return enterBeta(release, await update(release, promotion, { step: 'pass', set: recorded }), progress);
    };
    return whileNothingMoves(release, toBeta, progress);
  }

  // The owner may have begun an edit while the suite ran.
  await home.assertCanMove(base.commit, tree);
  const commit = await commitFor(repo, promotion, wanted);
  if (home.pulls) {
    if ((await home.tip()) !== base.commit) return promotion;
    promotion = await update(release, promotion, { set: { base_ref: home.ref } });
    const watch = { progress, assertWanted: () => assertStillWanted(release, promotion) };
    const checks = await home.pulls.check(offerOf(release, promotion, commit), watch);
    if (checks.status === 'failed')
      return update(release, promotion, { step: 'fail', set: { reason: checks.reason, origin: 'code' } });
  }
  return pass(release, promotion, home, commit, progress);
}

function pass(release: Release, promotion: Promotion, { ref }: Home, commit: string, progress: Decision['progress']) {
  const set = { channel: 'production', base_ref: ref, promoted_commit: commit } as const;
  const toProduction = async () => land(release, await update(release, promotion, { step: 'pass', set }), progress);
  return whileNothingMoves(release, toProduction, progress);
}

const beingVerified = ({ store }: Release) =>
  store.db.selectFrom('promotions').where('status', '=', 'verifying').where('undo', 'is', null);

export async function isAnyVerifying(release: Release): Promise<boolean> {
  return (await beingVerified(release).select('id').executeTakeFirst()) !== undefined;
}

/** Finishes whatever a crash interrupted, in the name of whoever had approved it. */
export function finishInterrupted(release: Release): Promise<void> {
  return exclusively(release, async () => {
    for (const promotion of await beingVerified(release).selectAll().orderBy('updated_at').execute()) {
      await approvePromotion(release, promotion, { actor: promotion.decided_by ?? 'unknown' });
    }
  });
}

import type { Progress } from '../engine/progress.ts';
import type { Report } from '../engine/report.ts';
import type { BaseBranch } from '../repo/base-branch.ts';
import type { Change } from '../repo/change.ts';
import { changeBetween } from '../repo/change-between.ts';
import { differences } from '../repo/commits.ts';
import { readCommittedConfig } from '../repo/committed-config.ts';
import type { Reader } from '../store/store.ts';
import type { Channel, Promotion } from '../store/tables/promotions.ts';
import { asSluiceError, SluiceError } from '../support/errors.ts';
import { assertBetaIsFree, betaTip, writeBetaCommit } from './beta/commit.ts';
import { enterBeta } from './beta/enter.ts';
import { promotionMessage } from './commit-message.ts';
import { whyAPersonMustApprove } from './conditions.ts';
import { finishLine } from './decisions/line.ts';
import { assertNotWithdrawn } from './decisions/withdraw.ts';
import type { Home } from './homes/home.ts';
import { openHome } from './homes/index.ts';
import { baseKeptMoving, land, TRIES } from './landing.ts';
import { closePullRequest, commitFor, offerOf } from './offers.ts';
import { because, reread, update } from './promotions.ts';
import { evidenceOf, proposalOf } from './proposal.ts';
import { pullRequestOf } from './records.ts';
import { AUTOMATIC, type Decision, type Release } from './release.ts';
import { isBeingVerified, isRollingBack } from './states.ts';
import { whenNobodyWaits, whileNothingMoves } from './turns.ts';
import { doubtIn, placeOnBase } from './verify.ts';

interface Approval extends Decision {
  /** Throws once a person has taken the approval back. */
  guard(reader: Pick<Reader, 'db'>): Promise<void>;
}

/**
 * Verifies a promotion on the base's tip, and takes it to its next channel. Call it with the lock of the ordinary line.
 * `storedId` names the stored decision that it carries out.
 */
export async function approvePromotion(release: Release, waiting: Promotion, decision: Decision, storedId?: number) {
  const { actor, progress } = decision;
  const guard: Approval['guard'] = (reader) => assertNotWithdrawn(reader, waiting.subject_id, storedId);
  if (waiting.status === 'deploy_failed') return deployAgain(release, waiting, { ...decision, guard });
  const isResumed = waiting.status === 'verifying' && waiting.channel === 'production';
  const channel = decision.production || isResumed ? 'production' : null;
  const audit = { actor, action: 'approve' } as const;
  let promotion = await update(release, waiting, {
    step: 'approve',
    set: { decided_by: actor, channel, ...(waiting.status !== 'verifying' && { decided_before: waiting.decided_by }) },
    audit,
    guard,
  });
  const stop = async (error: unknown) => {
    release.stopping?.throwIfAborted();
    const present = await reread(release, promotion);
    // The decline may have come before the pull request was on record.
    if (present.status === 'declined') await closePullRequest(release, present);
    return isBeingVerified(present) ? update(release, present, { step: 'stop', set: because(error) }) : present;
  };
  for (let tries = 0; tries < TRIES; tries++) {
    if (tries > 0) progress?.({ type: 'step', text: 'The base has moved; starting again' });
    promotion = await attempt(release, promotion, { ...decision, guard }).catch(stop);
    if (!isBeingVerified(promotion)) return promotion;
  }
  return stop(baseKeptMoving());
}

/** After a failed deploy. */
async function deployAgain(release: Release, failed: Promotion, { actor, progress, guard }: Approval) {
  const audit = { actor, action: 'approve' } as const;
  const { objection, report } = await verifyIfUntested(release, failed, progress).catch((error: unknown) => {
    release.stopping?.throwIfAborted();
    return { objection: asSluiceError(error), report: failed.report };
  });
  const again = async () => {
    const present = await reread(release, failed);
    if (present.status !== 'deploy_failed' || isRollingBack(present)) return present;
    if (objection) return update(release, present, { set: { report, ...because(objection) }, audit });
    const set = { report, decided_by: actor, decided_before: present.decided_by };
    return land(release, await update(release, present, { step: 'redeploy', set, audit, guard }), progress);
  };
  return whileNothingMoves(release, again, progress);
}

/** A person who merges a pull request on a base that has moved makes a commit that nobody has tested. */
async function verifyIfUntested(release: Release, landed: Promotion, progress?: Progress) {
  const { repo } = release;
  const commit = landed.promoted_commit ?? '';
  const offered = pullRequestOf(landed)?.commit ?? commit;
  for (const each of [commit, offered]) await repo.clones?.bring(each);
  if ((await differences(repo, offered, commit)).length === 0) return { objection: undefined, report: landed.report };

  await assertMayVerify(release, landed);
  const parent = await repo.git.text(['rev-parse', `${commit}^`]);
  const { config } = await readCommittedConfig(repo, { name: 'the base', commit: parent });
  const change = await changeBetween(repo, parent, commit);
  const report = await verify(release, landed, { base: { commit: parent, config }, change, progress });
  const cause = `What was merged fails when verified, so it was not deployed: ${report.summary}`;
  const objection =
    report.verdict === 'rejected'
      ? new SluiceError(cause, { mend: 'Roll it back.', origin: 'code' })
      : doubtIn(report, landed);
  return { objection, report: JSON.stringify(report) };
}

async function assertMayVerify(release: Release, promotion: Promotion): Promise<void> {
  if (!(await release.isOn('runner'))) {
    const mend = 'Run sluice switch runner on, then approve it again.';
    throw new SluiceError('The runner is switched off, so nothing can be verified.', { mend, origin: 'policy' });
  }
  const refusal = proposalOf(promotion).lane !== 'task' && (await release.sandboxRefusal());
  if (refusal) throw refusal;
}

async function verify(
  { engine, stopping }: Release,
  promotion: Promotion,
  { base, ...request }: { base: Pick<BaseBranch, 'commit' | 'config'>; change: Change; progress?: Progress },
): Promise<Report> {
  const { judged = { taskType: 'feature' as const } } = proposalOf(promotion);
  const report = await engine.verify({ base: await engine.base(base), ...request, ...judged });
  // The signal that stops a server may have ended the suite too.
  stopping?.throwIfAborted();
  return report;
}

async function assertStillWanted(release: Release, promotion: Promotion, guard: Approval['guard']): Promise<void> {
  await guard(release.store);
  const present = await reread(release, promotion);
  if (!isBeingVerified(present)) throw new SluiceError('It was declined or rolled back meanwhile.');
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
async function attempt(release: Release, verifying: Promotion, approval: Approval): Promise<Promotion> {
  const { repo, store } = release;
  const { actor, progress, guard } = approval;
  let promotion = verifying;
  const { base, home } = await openHome(repo);
  const pull = pullRequestOf(promotion);
  // A person may have merged it on the forge.
  if (pull && (await home.pulls?.isMerged(pull))) return pass(release, promotion, home, pull.commit, approval);

  await assertMayVerify(release, promotion);
  const betaBranch = channelFor(promotion, base) === 'beta' ? base.config.release.beta?.branch : undefined;
  // Only with `approval: auto` does nobody look, and that never means production.
  if (!betaBranch && actor === AUTOMATIC.beta)
    throw new SluiceError('There is no beta any more.', { origin: 'policy' });
  if (betaBranch) await assertBetaIsFree(store, promotion);
  const { change, tree } = await placeOnBase(release, promotion, base);
  await (betaBranch ? betaTip(repo, home, betaBranch, base.commit) : home.assertCanMove(base.commit, tree));

  const report = await verify(release, promotion, { base, change, progress });
  const set = { report: JSON.stringify(report) };
  if (report.verdict === 'rejected') {
    return update(release, promotion, { step: 'fail', set: { ...set, reason: report.summary, origin: 'code' } });
  }
  const doubt = doubtIn(report, promotion);
  if (doubt) return update(release, promotion, { step: 'stop', set: { ...set, ...because(doubt) } });
  promotion = await update(release, promotion, { set });
  await assertStillWanted(release, promotion, guard);

  const wanted = {
    tree,
    parent: base.commit,
    message: promotionMessage(proposalOf(promotion), evidenceOf(report), actor),
  };
  if (betaBranch) {
    const toBeta = async () => {
      const beta_commit = await writeBetaCommit(repo, wanted, await betaTip(repo, home, betaBranch, base.commit));
      const recorded = { channel: 'beta', holds: 'beta', base_ref: home.ref, beta_commit } as const;
      return enterBeta(release, await update(release, promotion, { step: 'pass', set: recorded, guard }), progress);
    };
    return whileNothingMoves(release, toBeta, progress);
  }

  // The owner may have begun an edit while the suite ran.
  await home.assertCanMove(base.commit, tree);
  const commit = await commitFor(repo, promotion, wanted);
  if (home.pulls) {
    if ((await home.tip()) !== base.commit) return promotion;
    promotion = await update(release, promotion, { set: { base_ref: home.ref } });
    const watch = { progress, assertWanted: () => assertStillWanted(release, promotion, guard) };
    const checks = await home.pulls.check(offerOf(release, promotion, commit), watch);
    if (checks.status === 'failed')
      return update(release, promotion, { step: 'fail', set: { reason: checks.reason, origin: 'code' } });
  }
  return pass(release, promotion, home, commit, approval);
}

function pass(release: Release, promotion: Promotion, { ref }: Home, commit: string, { progress, guard }: Approval) {
  const set = { channel: 'production', base_ref: ref, promoted_commit: commit } as const;
  const toProduction = async () =>
    land(release, await update(release, promotion, { step: 'pass', set, guard }), progress);
  return whileNothingMoves(release, toProduction, progress);
}

const beingVerified = ({ store }: Release) =>
  store.db.selectFrom('promotions').where('status', '=', 'verifying').where('undo', 'is', null);

export async function isAnyVerifying(release: Release): Promise<boolean> {
  return (await beingVerified(release).select('id').executeTakeFirst()) !== undefined;
}

/** Finishes whatever a crash interrupted, in the name of whoever had approved it. */
export async function finishInterrupted(release: Release): Promise<void> {
  const finishVerifying = async () => {
    for (const promotion of await beingVerified(release).selectAll().orderBy('updated_at').execute()) {
      await approvePromotion(release, promotion, { actor: promotion.decided_by ?? 'unknown' });
    }
  };
  do {
    await finishLine(release, 'urgent');
    await finishLine(release, 'ordinary');
  } while (!(await whenNobodyWaits(release, finishVerifying)));
}

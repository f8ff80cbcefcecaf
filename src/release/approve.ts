import type { Report } from '../engine/report.ts';
import { findBase } from '../repo/base-branch.ts';
import { writeCommit } from '../repo/commits.ts';
import { deniedBecause } from '../repo/denylist.ts';
import { assertCanMove } from '../repo/move-branch.ts';
import { placeChange } from '../repo/place-change.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { SluiceError } from '../support/errors.ts';
import { localRef } from './base-ref.ts';
import { promotionMessage } from './commit-message.ts';
import { baseKeptMoving, exclusively, land, TRIES } from './landing.ts';
import { because, update } from './promotions.ts';
import { evidenceOf, proposalOf, verificationOf } from './proposal.ts';
import type { Decision, Release } from './release.ts';

/** Verifies a promotion on the base's tip and commits it there. Call it inside `exclusively`. */
export async function approvePromotion(release: Release, waiting: Promotion, decision: Decision): Promise<Promotion> {
  const { actor } = decision;
  const audit = { actor, action: 'approve' } as const;
  let promotion = await update(release, waiting, { step: 'approve', set: { decided_by: actor }, audit });
  const stop = (error: unknown) => update(release, promotion, { step: 'stop', set: because(error) });
  for (let tries = 0; tries < TRIES; tries++) {
    if (tries > 0) decision.progress?.({ type: 'step', text: 'The base has moved; starting again' });
    promotion = await verify(release, promotion, decision).catch(stop);
    if (promotion.status === 'deploying') promotion = await land(release, promotion);
    if (promotion.status !== 'verifying') return promotion;
  }
  return stop(baseKeptMoving());
}

/** Ends with the intended commit on record, or with the reason why there is none. */
async function verify(release: Release, promotion: Promotion, { actor, progress }: Decision): Promise<Promotion> {
  const { repo, engine } = release;
  if (!(await release.runnerIsOn())) {
    const mend = 'Run sluice switch runner on, then approve it again.';
    throw new SluiceError('The runner is switched off, so nothing can be verified.', { mend, origin: 'policy' });
  }
  const proposal = proposalOf(promotion);
  const base = await findBase(repo);
  const ref = localRef(base);
  for (const { path } of proposal.change.files) {
    const rule = deniedBecause(path, base.config);
    if (rule) throw new SluiceError(`${path} is now on the denylist: ${rule}.`, { origin: 'policy' });
  }
  const placement = await placeChange(repo, proposal.change, base.commit);
  if (placement.status === 'conflict') throw new SluiceError(placement.reason, { origin: 'policy' });
  const move = { ref, from: base.commit, to: placement.tree };
  await assertCanMove(repo, move);

  const change = { ...proposal.change, baseCommit: base.commit };
  const report = await engine.verify({ base: await engine.base(base), change, progress });
  const set = { report: JSON.stringify(report) };
  if (report.verdict === 'rejected') {
    return update(release, promotion, { step: 'fail', set: { ...set, reason: report.summary, origin: 'code' } });
  }
  const doubt = doubtIn(report, promotion);
  if (doubt) return update(release, promotion, { step: 'stop', set: { ...set, ...because(doubt) } });

  // The owner may have begun an edit while the suite ran.
  await assertCanMove(repo, move);
  const message = promotionMessage(proposal, evidenceOf(report), actor);
  const commit = await writeCommit(repo, { tree: placement.tree, parent: base.commit, message });
  return update(release, promotion, { step: 'pass', set: { ...set, base_ref: ref, promoted_commit: commit } });
}

/** An `inconclusive` report stops an approval once: approving again accepts the findings that were shown. */
function doubtIn(report: Report, promotion: Promotion): SluiceError | undefined {
  if (report.verdict === 'error') {
    const cause = `Sluice could not verify the change: ${report.error?.message ?? report.summary}`;
    return new SluiceError(cause, { mend: report.error?.mend, origin: report.origin ?? 'infra' });
  }
  const earlier = verificationOf(promotion);
  const shown = [...proposalOf(promotion).evidence.flagged, ...(earlier ? evidenceOf(earlier).flagged : [])];
  if (evidenceOf(report).flagged.every((fingerprint) => shown.includes(fingerprint))) return undefined;
  return new SluiceError(`Verifying found something new to look at: ${report.summary}`, {
    mend: 'Approve it again to accept that.',
    origin: 'policy',
  });
}

/** Finishes whatever a crash interrupted, in the name of whoever had approved it. */
export function finishInterrupted(release: Release): Promise<void> {
  return exclusively(release, async () => {
    const interrupted = release.store.db.selectFrom('promotions').selectAll().where('status', '=', 'verifying');
    for (const promotion of await interrupted.orderBy('updated_at').execute()) {
      await approvePromotion(release, promotion, { actor: promotion.decided_by ?? 'unknown' });
    }
  });
}

import type { BaseBranch } from '../repo/base-branch.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { secondsAfter } from '../support/clock.ts';
import { raiseAlert } from './alerts.ts';
import { approvePromotion } from './approve.ts';
import { promotionInBeta } from './beta/commit.ts';
import { whyAPersonMustApprove } from './conditions.ts';
import { reread } from './promotions.ts';
import { AUTOMATIC, type Release } from './release.ts';
import { whenNobodyWaits } from './turns.ts';

type ReadBase = () => Promise<BaseBranch | undefined>;

/** Takes the next step that needs no person, if there is one. Each is tried once: after that a person decides. */
export async function advanceByItself(release: Release, readBase: ReadBase): Promise<void> {
  if (!(await nextInLine(release, readBase))) return;
  await whenNobodyWaits(release, async () => {
    const promotion = await nextInLine(release, readBase);
    if (!promotion) return;
    const production = promotion.holds !== null;
    await approvePromotion(release, promotion, { actor: AUTOMATIC[production ? 'production' : 'beta'], production });
    const { status, reason } = await reread(release, promotion);
    if (status !== promotion.status && status !== 'ci_failed') return;
    const message = `It did not reach ${production ? 'production' : 'beta'} by itself. ${reason}`;
    await release.store.transaction((trx) => raiseAlert(trx, promotion, { kind: 'automation_stopped', message }));
  });
}

async function nextInLine(release: Release, readBase: ReadBase): Promise<Promotion | undefined> {
  const { store, settings } = release;
  if (!(await release.isOn('runner'))) return undefined;
  const holder = await promotionInBeta(store);
  if (holder) {
    const isUntried = holder.status === 'stable' && holder.channel === 'beta' && holder.undo === null;
    // A verdict from before the server stopped says nothing of beta now. `sampled_at` says only that a look has begun.
    const isFresh = secondsAfter(holder.updated_at, 2 * settings.CONTRIB_METRICS_INTERVAL + 60) > store.now();
    const mayGo = isUntried && isFresh && (await release.isOn('auto-promote'));
    return mayGo && !(await whyAPersonMustApprove(release, holder)) ? holder : undefined;
  }
  const untried = await store.db
    .selectFrom('promotions')
    .select(['id', 'subject_id', 'holds', 'beta_commit', 'health'])
    .where('status', '=', 'proposed')
    .where('decided_by', 'is', null)
    .orderBy('created_at')
    .execute();
  if (untried.length === 0 || (await readBase())?.config.release.beta?.approval !== 'auto') return undefined;
  for (const promotion of untried) {
    if (!(await whyAPersonMustApprove(release, promotion))) return reread(release, promotion);
  }
  return undefined;
}

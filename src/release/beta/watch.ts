import { VARIABLES } from '../../config/settings.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { secondsAfter } from '../../support/clock.ts';
import { asSluiceError } from '../../support/errors.ts';
import { whyAPersonMustApprove } from '../conditions.ts';
import { keptCopy } from '../copies.ts';
import { type Commands, commandsBefore, smokeTest } from '../deploy.ts';
import type { Health } from '../metrics/figures.ts';
import { addSample } from '../metrics/samples.ts';
import { takeSample } from '../metrics/sources.ts';
import { judgeBeta, type Window, warmUpEnd } from '../metrics/verdict.ts';
import { reread, update } from '../promotions.ts';
import { healthOf } from '../records.ts';
import type { Release } from '../release.ts';
import { whileNothingMoves } from '../turns.ts';
import { promotionInBeta } from './commit.ts';
import { leaveBetaBecause } from './leave.ts';

const isWatched = ({ status, undo }: Promotion) =>
  undo === null && ['beta', 'stable', 'ci_failed', 'verifying'].includes(status);

/** Looks at beta if a look is due, and acts on what it finds. Any number of processes may call it, at any time. */
export async function watchBeta(release: Release, signal?: AbortSignal): Promise<void> {
  const watched = await promotionInBeta(release.store);
  if (!watched?.window_start || !watched.window_end || !isWatched(watched)) return;
  const window = await settleWindow(release, watched, { start: watched.window_start, end: watched.window_end });
  const at = await claimLook(release, watched, window);
  if (!at) return;

  const commands = await commandsBefore(release.repo, watched.beta_commit);
  let health = await look(release, watched, { commands, window, at, signal });
  if (health.status === 'healthy' && watched.status === 'beta') {
    const failed = (error: unknown): Health => ({ status: 'breach', summary: asSluiceError(error).message });
    health = await smokeTest(release, commands, watched.beta_commit ?? '', signal).then(() => health, failed);
  }
  if (signal?.aborted) return;
  const act = async () => {
    const promotion = await reread(release, watched);
    if (!isWatched(promotion) || promotion.window_start !== window.start) return;
    await actOn(release, promotion, health).catch(async (error: unknown) => {
      // An approval or a rollback may overtake a look that found no breach, and that is no failure.
      const { status, undo } = await reread(release, watched);
      if (health.status === 'breach' || (status === promotion.status && undo === promotion.undo)) throw error;
    });
  };
  await (health.status === 'breach' ? whileNothingMoves(release, act) : act());
}

/** The shell that approved may lack the server's settings, so a length that is set here counts, until the first look. */
async function settleWindow({ store, settings }: Release, { id, sampled_at }: Promotion, window: Window) {
  const end = secondsAfter(window.start, settings.CONTRIB_BETA_WINDOW);
  const isDefault = String(settings.CONTRIB_BETA_WINDOW) === VARIABLES.CONTRIB_BETA_WINDOW.fallback;
  if (sampled_at || isDefault || end === window.end) return window;
  await store.transaction(({ db }) =>
    db
      .updateTable('promotions')
      .set({ window_end: end })
      .where('id', '=', id)
      .where('window_end', '=', window.end)
      .execute(),
  );
  return { ...window, end };
}

/** The time of the look, if one is due and no other process has taken it. */
async function claimLook({ store, settings }: Release, { id, sampled_at }: Promotion, window: Window) {
  const next = secondsAfter(sampled_at ?? warmUpEnd(window), settings.CONTRIB_METRICS_INTERVAL);
  const due = (sampled_at ?? '') < window.end && window.end < next ? window.end : next;
  if (store.now() < due) return undefined;
  return store.transaction(async ({ db, now }) => {
    const { numUpdatedRows } = await db
      .updateTable('promotions')
      .set({ sampled_at: now })
      .where('id', '=', id)
      .where('sampled_at', sampled_at ? '=' : 'is', sampled_at)
      .executeTakeFirst();
    return numUpdatedRows > 0n ? now : undefined;
  });
}

async function look(
  release: Release,
  { id }: Promotion,
  { commands, window, at, signal }: { commands: Commands; window: Window; at: string; signal?: AbortSignal },
): Promise<Health> {
  const { source, config } = commands;
  const metrics = config.beta?.metrics;
  if (!metrics)
    return {
      status: at < window.end ? 'pending' : 'healthy',
      summary: 'No metrics are set, so only the smoke test counts.',
    };
  const host = async () => ({ cwd: await keptCopy(release, source), inherits: config.env, signal });
  const sample = await takeSample(metrics, { since: warmUpEnd(window), at }, host);
  return judgeBeta(await release.store.transaction((trx) => addSample(trx, id, sample)), window, metrics);
}

async function actOn(release: Release, promotion: Promotion, health: Health): Promise<void> {
  const { status, summary } = health;
  const step = status === 'healthy' && promotion.status === 'beta' ? 'stabilise' : undefined;
  const isNews = status === 'undecided' && healthOf(promotion)?.status !== 'undecided';
  const message = `The window has ended, and beta is not known to be healthy. ${summary}`;
  // Any other reason is about an approval that stopped, and stays.
  const mayExplain = promotion.channel === 'beta' && promotion.status !== 'ci_failed';
  const set = { health: JSON.stringify(health) };
  const mayPromote = status === 'healthy' && (await release.isOn('auto-promote'));
  const bar = mayPromote && (await whyAPersonMustApprove(release, { ...promotion, ...set }));
  const reason = mayExplain
    ? { reason: status === 'undecided' ? message : bar ? `It waits for a person. ${bar}` : null }
    : { reason: promotion.reason, origin: promotion.origin };
  const updated = await update(release, promotion, {
    step,
    set: { ...set, ...reason },
    alert: isNews ? { kind: 'beta_undecided', message } : undefined,
  });
  if (status === 'breach') await leaveBetaBecause(release, updated, { why: summary });
}

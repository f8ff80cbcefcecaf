import type { Progress } from '../../engine/progress.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { secondsAfter } from '../../support/clock.ts';
import { asSluiceError } from '../../support/errors.ts';
import { commandsBefore, deploy, smokeTest } from '../deploy.ts';
import { because, update } from '../promotions.ts';
import type { Release } from '../release.ts';
import { betaBranchOf, leaveBetaBecause } from './leave.ts';

/** Moves the beta branch to the recorded commit, deploys it and tries it. Safe to repeat. */
export async function enterBeta(release: Release, promotion: Promotion, progress?: Progress): Promise<Promotion> {
  const { repo, store, settings } = release;
  const commit = promotion.beta_commit ?? '';
  const landing = await betaBranchOf(repo, promotion)
    .then((branch) => branch.advance(commit))
    .catch((error: unknown) => ({ status: 'blocked', error }) as const);
  if (landing.status !== 'moved') {
    // After an interruption or an earlier window, beta may be running the change all the same.
    if (promotion.window_start)
      return leaveBetaBecause(release, promotion, { why: 'The beta branch could not be moved.', progress });
    const set = { holds: null, beta_commit: null };
    if (landing.status === 'overtaken') return update(release, promotion, { step: 'overtaken', set });
    return update(release, promotion, { step: 'stop', set: { ...set, ...because(landing.error) } });
  }

  const deploying = await update(release, promotion, { set: { window_start: store.now(), window_end: null } });
  const commands = await commandsBefore(repo, commit);
  let wasDeployed = false;
  try {
    await deploy(release, commands, { channel: 'beta', commit, progress });
    wasDeployed = true;
    await smokeTest(release, commands, commit);
  } catch (error) {
    const { message, mend = '' } = asSluiceError(error);
    return leaveBetaBecause(release, deploying, { why: `${message} ${mend}`.trim(), neverRan: !wasDeployed, progress });
  }
  await store.transaction(({ db }) =>
    db.deleteFrom('metric_samples').where('promotion_id', '=', promotion.id).execute(),
  );
  const window_start = store.now();
  const window_end = secondsAfter(window_start, settings.CONTRIB_BETA_WINDOW);
  return update(release, deploying, {
    step: 'enter_beta',
    set: { window_start, window_end, sampled_at: null, health: null },
  });
}

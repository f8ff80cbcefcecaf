import type { Promotion } from '../store/tables/promotions.ts';
import { commandsBefore } from './deploy.ts';
import { healthOf } from './records.ts';
import type { Release } from './release.ts';

type Contender = Pick<Promotion, 'subject_id' | 'holds' | 'beta_commit' | 'health'>;

/** Why a change may not go to a channel without a person; undefined if it may. */
export async function whyAPersonMustApprove(release: Release, promotion: Contender): Promise<string | undefined> {
  const credentials = await release.credentialsOf(promotion.subject_id);
  if (!credentials) return 'Only the reviewed winner of a tournament moves by itself.';
  if (!credentials.passed) return 'Its verdict was not `passed`, with evidence for each file.';
  if (credentials.sandboxLevel !== 'L2' && !release.settings.CONTRIB_ALLOW_L1_PROMOTE) {
    return 'Its gates did not run at L2, and CONTRIB_ALLOW_L1_PROMOTE is off.';
  }
  if (!promotion.holds) return undefined;
  if (!credentials.hasDistinctReviewers) return 'Its reviews did not come from distinct addresses.';
  if (!(await commandsBefore(release.repo, promotion.beta_commit)).config.beta?.metrics) return 'No metrics are set.';
  return healthOf(promotion)?.status === 'healthy' ? undefined : 'Its metrics are not known to be healthy.';
}

import type { Progress } from '../engine/progress.ts';
import { differences } from '../repo/commits.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { SluiceError } from '../support/errors.ts';
import { commandsAt, commandsBefore, deploy } from './deploy.ts';
import { recordedHome } from './homes/index.ts';
import { landRecorded } from './offers.ts';
import { because, update } from './promotions.ts';
import { proposalOf } from './proposal.ts';
import type { Release } from './release.ts';
import { treeWithout } from './revert.ts';

/** How often a step starts again because somebody else moved the base. */
export const TRIES = 3;

export const baseKeptMoving = () =>
  new SluiceError(`The base moved during each of ${TRIES} tries.`, { mend: 'Try again when it is quiet.' });

/** Moves the base to a promotion's recorded commit, and deploys that. Safe to repeat. */
export async function land(release: Release, promotion: Promotion, progress?: Progress): Promise<Promotion> {
  const { repo } = release;
  const tested = promotion.promoted_commit ?? '';
  if (promotion.approved_from === 'deploy_failed')
    return deployLanded(release, promotion, { commit: tested, progress });
  const outcome = await landRecorded(release, promotion, tested, () => recordedHome(repo, promotion, tested));
  const forgotten = { promoted_commit: null };
  switch (outcome.status) {
    case 'moved': {
      const { commit, note } = outcome;
      if (commit === tested || (await differences(repo, tested, commit)).length === 0) {
        return deployLanded(release, promotion, { commit, note, progress });
      }
      const cause =
        'The base moved just before the forge merged, so what it holds now is untested. It was not deployed.';
      return failDeploy(release, promotion, commit, new SluiceError(cause));
    }
    case 'overtaken':
      return update(release, promotion, { step: 'overtaken', set: forgotten });
    case 'blocked':
      return update(release, promotion, { step: 'stop', set: { ...forgotten, ...because(outcome.error) } });
    case 'unfinished':
      return update(release, promotion, { set: because(outcome.error) });
  }
}

async function deployLanded(
  release: Release,
  promotion: Promotion,
  { commit, note, progress }: { commit: string; note?: string; progress?: Progress },
): Promise<Promotion> {
  try {
    const isLate = promotion.approved_from === 'deploy_failed' || promotion.reason !== null;
    const plan = isLate
      ? await planAtTip(release, promotion, commit)
      : { commit, commands: await commandsBefore(release.repo, commit) };
    await deploy(release, plan.commands, { channel: 'production', commit: plan.commit, progress });
  } catch (error) {
    return failDeploy(release, promotion, commit, error);
  }
  return update(release, promotion, { step: 'land', set: { promoted_commit: commit, holds: null, reason: note } });
}

/** A late deploy must not undo the ones in between, and must see a deploy script that has been mended since. */
async function planAtTip({ repo }: Release, promotion: Promotion, landed: string) {
  const commit = (await (await recordedHome(repo, promotion, landed)).tip()) ?? landed;
  const commands = await treeWithout(repo, proposalOf(promotion), landed, commit)
    .then((tree) => commandsAt(repo, tree ?? commit))
    .catch(() => commandsBefore(repo, landed));
  return { commit, commands };
}

function failDeploy(release: Release, promotion: Promotion, commit: string, error: unknown): Promise<Promotion> {
  const { reason, origin } = because(error);
  const message = `${reason} The change is on the base: approve it again to deploy, or roll it back.`;
  const set = { promoted_commit: commit, holds: null, reason: message, origin };
  return update(release, promotion, { step: 'fail_deploy', set, alert: { kind: 'deploy_failed', message } });
}

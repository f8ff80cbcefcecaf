import type { Progress } from '../engine/progress.ts';
import { differences } from '../repo/commits.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { SluiceError } from '../support/errors.ts';
import { commandsAt, commandsBefore } from './deploy.ts';
import { recordedHome } from './homes/index.ts';
import { landRecorded } from './offers.ts';
import { alreadyRuns, deployToProduction, laterInProduction } from './production.ts';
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
      const cause = 'It was merged on a base that had moved, so the result is untested. It was not deployed.';
      return failDeploy(release, promotion, commit, new SluiceError(cause), 'verify and deploy that');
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
  const { repo } = release;
  const isLate = promotion.approved_from === 'deploy_failed' || promotion.reason !== null;
  let set: Pick<Promotion, 'deployed_commit'> & { reason?: string };
  try {
    // A late deploy must not undo the ones in between.
    const later = isLate && (await laterInProduction(release, promotion, commit));
    if (later) {
      await assertStillHolds(release, promotion, commit, later);
      set = { deployed_commit: later, reason: alreadyRuns(later) };
    } else {
      const commands = await (isLate ? mendedCommands(release, promotion, commit) : commandsBefore(repo, commit));
      set = { deployed_commit: await deployToProduction(release, commands, commit, progress), reason: note };
    }
  } catch (error) {
    return failDeploy(release, promotion, commit, error);
  }
  return update(release, promotion, { step: 'land', set: { ...set, promoted_commit: commit, holds: null } });
}

async function assertStillHolds({ repo }: Release, promotion: Promotion, landed: string, later: string) {
  // A conflict means that somebody has built on the change.
  if (await treeWithout(repo, proposalOf(promotion), landed, later).catch(() => true)) return;
  throw new SluiceError(`Production runs the later commit ${later.slice(0, 7)}, in which the change was undone.`, {
    origin: 'policy',
  });
}

/** Those of the base's tip without the change, since the deploy script may have been mended meanwhile. */
async function mendedCommands({ repo }: Release, promotion: Promotion, landed: string) {
  const tip = (await (await recordedHome(repo, promotion, landed)).tip()) ?? landed;
  return treeWithout(repo, proposalOf(promotion), landed, tip)
    .then((tree) => commandsAt(repo, tree ?? tip))
    .catch(() => commandsBefore(repo, landed));
}

function failDeploy(
  release: Release,
  promotion: Promotion,
  commit: string,
  error: unknown,
  next = 'deploy',
): Promise<Promotion> {
  const { reason, origin } = because(error);
  const message = `${reason} The change is on the base: approve it again to ${next}, or roll it back.`;
  const set = { promoted_commit: commit, holds: null, reason: message, origin };
  return update(release, promotion, { step: 'fail_deploy', set, alert: { kind: 'deploy_failed', message } });
}

import type { Progress } from '../engine/progress.ts';
import { isAncestor } from '../repo/commits.ts';
import { findCommit, type Repository } from '../repo/repository.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { type Commands, deploy } from './deploy.ts';
import type { Release } from './release.ts';

/** Where the base's history was rewritten between the two, their dates decide. */
async function isLater(repo: Repository, commit: string, than: string): Promise<boolean> {
  if (await isAncestor(repo, commit, than)) return false;
  if (await isAncestor(repo, than, commit)) return true;
  const dateOf = async (id: string) => Number.parseInt(await repo.git.text(['rev-list', '-1', '--timestamp', id]), 10);
  return (await dateOf(commit)) >= (await dateOf(than));
}

/** The commit after `commit` that another promotion or rollback has put in production, if there is one. */
export async function laterInProduction({ repo, store }: Release, promotion: Promotion, commit: string) {
  const others = await store.db
    .selectFrom('promotions')
    .select(['status', 'deployed_commit', 'promoted_commit', 'revert_commit'])
    .where('status', 'in', ['promoted', 'rolled_back'])
    .where('promoted_commit', 'is not', null)
    .where('updated_at', '>=', promotion.created_at)
    .where('id', '!=', promotion.id)
    .execute();
  let latest = commit;
  for (const { status, deployed_commit, promoted_commit, revert_commit } of others) {
    // A step that ended before version 11 of the database has no `deployed_commit`.
    const live = deployed_commit ?? (status === 'promoted' ? promoted_commit : revert_commit);
    if (live) await repo.clones?.bring(live);
    if (live && (await findCommit(repo, live)) && (await isLater(repo, live, latest))) latest = live;
  }
  return latest === commit ? undefined : latest;
}

/** Gives the commit, or null where there is no deploy command. */
export async function deployToProduction(release: Release, commands: Commands, commit: string, progress?: Progress) {
  await deploy(release, commands, { channel: 'production', commit, progress });
  return commands.config.deploy ? commit : null;
}

export const alreadyRuns = (later: string) =>
  `Production already runs the later commit ${later.slice(0, 7)}, so nothing was deployed.`;

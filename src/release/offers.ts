import { writeCommit } from '../repo/commits.ts';
import { findCommit, type Repository } from '../repo/repository.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { promotionBody } from './commit-message.ts';
import type { Home, Landing, Offer } from './homes/home.ts';
import { recordedHome } from './homes/index.ts';
import { evidenceOf, proposalOf, verificationOf } from './proposal.ts';
import { type PullRequest, pullRequestOf } from './records.ts';
import type { Release } from './release.ts';

export function offerOf({ repo, store }: Release, promotion: Promotion, commit: string): Offer {
  const proposal = proposalOf(promotion);
  const verification = verificationOf(promotion);
  const isRevert = promotion.undo !== null;
  const branch = isRevert ? `revert/${promotion.id}` : proposal.branch;
  const pull = pullRequestOf(promotion);
  return {
    commit,
    branch,
    isRevert,
    body: isRevert
      ? `This reverts ${promotion.promoted_commit}.`
      : promotionBody(proposal, verification && evidenceOf(verification)),
    pull: pull?.branch === branch ? pull : undefined,
    async remember(opened) {
      await repo.clones?.share(opened.commit);
      const set = { pull_request: JSON.stringify(opened) };
      await store.transaction(({ db }) =>
        db.updateTable('promotions').set(set).where('id', '=', promotion.id).execute(),
      );
    },
  };
}

type Wanted = Parameters<typeof writeCommit>[1];

/** A pull request's commit is used again while it fits, since a new one would lose its checks and reviews. */
export const commitFor = (repo: Repository, promotion: Promotion, wanted: Wanted) =>
  commitLike(repo, pullRequestOf(promotion)?.commit, wanted);

/** `earlier` if it has the wanted parent and tree, and otherwise a new commit. */
export async function commitLike(repo: Repository, earlier: string | null | undefined, wanted: Wanted) {
  if (earlier) await repo.clones?.bring(earlier);
  const facts =
    earlier && (await repo.git.attempt(['rev-parse', `${earlier}^`, `${earlier}^{tree}`])).stdout.toString();
  return earlier && facts === `${wanted.parent}\n${wanted.tree}\n` ? earlier : writeCommit(repo, wanted);
}

/** While it is `unfinished`, the base or a work tree may have moved, so the commit must stay on record. */
export async function landRecorded(
  release: Release,
  promotion: Promotion,
  commit: string | null,
  open: (commit: string) => Promise<Home>,
): Promise<(Landing & { home?: Home }) | { status: 'unfinished'; error: unknown }> {
  const { repo } = release;
  if (!commit) return { status: 'overtaken' };
  try {
    await repo.clones?.bring(commit);
    // Weeks after a crash, git may have collected a commit that no ref names.
    if (!(await findCommit(repo, commit))) return { status: 'overtaken' };
    const home = await open(commit);
    const landing = await home.land(offerOf(release, promotion, commit));
    // No clone may go on with the old base once the step counts.
    if (landing.status === 'moved') await repo.clones?.refresh();
    return { ...landing, home };
  } catch (error) {
    return { status: 'unfinished', error };
  }
}

/** Undefined without a pull request, and where the forge cannot be reached: that holds up no decline or rollback. */
async function withPullRequest<T>(
  { repo }: Release,
  promotion: Promotion,
  act: (pulls: NonNullable<Home['pulls']>, pull: PullRequest) => Promise<T>,
): Promise<T | undefined> {
  const pull = pullRequestOf(promotion);
  if (!pull) return undefined;
  return recordedHome(repo, promotion, pull.commit)
    .then(({ pulls }) => pulls && act(pulls, pull))
    .catch(() => undefined);
}

export const closePullRequest = (release: Release, promotion: Promotion) =>
  withPullRequest(release, promotion, (pulls, pull) => pulls.close(pull));

/** Says so if a person has merged the pull request, which Sluice otherwise learns only from the next approval. */
export const mergedOnForge = (release: Release, promotion: Promotion) =>
  withPullRequest(release, promotion, async (pulls, pull) =>
    (await pulls.isMerged(pull)) ? `${pull.url} has been merged, so the base holds the change.` : undefined,
  );

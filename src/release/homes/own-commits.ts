import { isAncestor } from '../../repo/commits.ts';
import { findCommit, type Repository } from '../../repo/repository.ts';

const refOf = (commit: string) => `refs/sluice/made/${commit}`;

/** Marks a commit as Sluice's own, which also keeps git from collecting it. */
export async function markAsOwn(repo: Repository, commit: string): Promise<void> {
  await repo.git.bytes(['update-ref', refOf(commit), commit]);
  await repo.clones?.markAsOwn(commit);
}

/** Whether a branch at `tip` can be given other contents without losing a person's work. */
export async function isReplaceable(repo: Repository, tip: string, base: string): Promise<boolean> {
  const isOwn = (await findCommit(repo, refOf(tip))) !== undefined || (await repo.clones?.isOwn(tip));
  return isOwn || isAncestor(repo, tip, base);
}

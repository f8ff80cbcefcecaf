import { isAncestor } from '../../repo/commits.ts';
import { assertCanMove, moveBranch } from '../../repo/move-branch.ts';
import { findCommit, type Repository } from '../../repo/repository.ts';
import { oneLine } from '../../support/text.ts';
import type { Branch, Home, Landing } from './home.ts';

export const LOCAL = 'refs/heads/';

/** The base is a branch of this clone. Nothing is pushed. */
export function localHome(repo: Repository, ref: string): Home {
  return {
    ref,
    name: ref.slice(LOCAL.length),
    tip: () => findCommit(repo, ref),
    branch: (name) => localBranch(repo, LOCAL + name),
    assertCanMove: (from, to) => assertCanMove(repo, { ref, from, to }),
    async land({ commit, branch, isRevert }) {
      const landing = await move(repo, ref, await repo.git.text(['rev-parse', `${commit}^`]), commit);
      return landing.status === 'moved' && !isRevert
        ? { ...landing, note: await nameCommit(repo, branch, commit) }
        : landing;
    },
  };
}

async function move(repo: Repository, ref: string, from: string, to: string): Promise<Landing> {
  const outcome = await moveBranch(repo, { ref, from, to });
  return outcome.status === 'moved' ? { ...outcome, commit: to } : outcome;
}

function localBranch(repo: Repository, ref: string): Branch {
  return {
    tip: () => findCommit(repo, ref),
    async advance(commit) {
      const tip = await findCommit(repo, ref);
      if (!tip) await repo.git.bytes(['update-ref', ref, commit, '']);
      if (!tip || (await isAncestor(repo, commit, tip))) return { status: 'moved', commit };
      return (await isAncestor(repo, tip, commit)) ? move(repo, ref, tip, commit) : { status: 'overtaken' };
    },
  };
}

/** Makes the branch, never over an existing one. Says why if it could not. */
async function nameCommit(repo: Repository, branch: string, commit: string): Promise<string | undefined> {
  const { code, stderr } = await repo.git.attempt(['update-ref', LOCAL + branch, commit, '']);
  if (code === 0 || (await findCommit(repo, LOCAL + branch)) === commit) return undefined;
  return `The commit is on the base, but the branch ${branch} could not be made: ${oneLine(stderr, 300)}`;
}

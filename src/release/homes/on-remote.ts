import { isAncestor } from '../../repo/commits.ts';
import type { Repository } from '../../repo/repository.ts';
import { asSluiceError } from '../../support/errors.ts';
import type { Home } from './home.ts';
import { openRemote } from './remote.ts';

/** The base is a branch of a plain git remote, and moves by a leased push. This clone's own branches are left alone. */
export function remoteHome(repo: Repository, name: string, ref: string): Home {
  const base = ref.slice(`refs/remotes/${name}/`.length);
  const remote = openRemote(repo, name);
  const { tip } = remote.branch(base);
  const hasLanded = async (commit: string, at?: string) => at !== undefined && isAncestor(repo, commit, at);

  async function nameCommit(branch: string, commit: string): Promise<string | undefined> {
    try {
      if ((await remote.branch(branch).tip()) !== commit) await remote.push(branch, commit, undefined);
      return undefined;
    } catch (error) {
      return `The commit is on the base, but the branch ${branch} could not be made: ${asSluiceError(error).message}`;
    }
  }

  return {
    ref,
    tip,
    name: base,
    branch: remote.branch,
    assertCanMove: async () => {},
    async land({ commit, branch, isRevert }) {
      // Only from the tested parent: a fast-forward from further back would restore commits that a person took away.
      const parent = await repo.git.text(['rev-parse', `${commit}^`]);
      const before = await tip();
      if (before === parent) {
        const error = await remote.push(base, commit, parent).catch(asSluiceError);
        // A push may have arrived although its answer did not.
        const after = error ? await tip() : commit;
        if (error && after === parent) return { status: 'blocked', error };
        if (!(await hasLanded(commit, after))) return { status: 'overtaken' };
      } else if (!(await hasLanded(commit, before))) return { status: 'overtaken' };
      return { status: 'moved', commit, note: isRevert ? undefined : await nameCommit(branch, commit) };
    },
  };
}

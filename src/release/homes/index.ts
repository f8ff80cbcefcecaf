import { CONFIG_FILE } from '../../config/repo-config.ts';
import { type BaseBranch, findBase } from '../../repo/base-branch.ts';
import { readCommittedConfig } from '../../repo/committed-config.ts';
import { findCommit, type Repository } from '../../repo/repository.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { SluiceError } from '../../support/errors.ts';
import { shellWord } from '../../support/text.ts';
import type { Home } from './home.ts';
import { LOCAL, localHome } from './local.ts';
import { forgeHome } from './on-forge.ts';

/** With a forge, brings this clone's copy of the base up to date. */
export async function fetchBase(repo: Repository, base: BaseBranch): Promise<BaseBranch> {
  if (!base.followed) return base;
  const { forge, ref } = base.followed;
  if (await forgeHome(repo, forge, ref).tip()) return findBase(repo);
  throw new SluiceError(`The remote ${forge.remote} has no branch ${base.name}.`, { mend: 'Push it.' });
}

/** The base as it is now, and where it lives. */
export async function openHome(repo: Repository): Promise<{ base: BaseBranch; home: Home }> {
  const base = await fetchBase(repo, await findBase(repo));
  if (!base.followed) return { base, home: localHome(repo, localRef(base)) };
  if (base.config.release.forge) return { base, home: forgeHome(repo, base.followed.forge, base.followed.ref) };
  throw new SluiceError(`${CONFIG_FILE} names a forge here, but not on ${base.name}.`, {
    mend: 'Push or pull, so that the two agree.',
  });
}

/** The home for which `commit` was made. It does not depend on the present sluice.yaml. */
export async function recordedHome(repo: Repository, { base_ref }: Promotion, commit: string): Promise<Home> {
  if (base_ref?.startsWith(LOCAL)) return localHome(repo, base_ref);
  const { config } = await readCommittedConfig(repo, { name: 'the base', commit: `${commit}^` });
  if (base_ref && config.release.forge) return forgeHome(repo, config.release.forge, base_ref);
  throw new SluiceError(`Sluice cannot tell where the base of ${commit.slice(0, 12)} lives.`);
}

/** The branch that received the change, unless the base has since moved to or from a forge, or has been renamed. */
export async function homeForRollback(repo: Repository, promotion: Promotion): Promise<Home> {
  const base = await findBase(repo).catch(() => undefined);
  if (base?.followed) return forgeHome(repo, base.followed.forge, base.followed.ref);
  const { base_ref, promoted_commit } = promotion;
  if (base && !(base_ref?.startsWith(LOCAL) && (await findCommit(repo, base_ref))))
    return localHome(repo, localRef(base));
  return recordedHome(repo, promotion, promoted_commit ?? '');
}

/** The ref to advance. Never a remote-tracking branch: the next fetch would drop a commit made on it. */
function localRef({ name, ref = '' }: BaseBranch): string {
  if (ref.startsWith(LOCAL)) return ref;
  const [, tracking, branch] = ref.match(/^refs\/remotes\/([^/]+\/(.+))$/) ?? [];
  const mend =
    tracking && branch
      ? `Run git branch ${shellWord(branch)} ${shellWord(tracking)}, then try again.`
      : 'Name a branch as `base` in sluice.yaml.';
  throw new SluiceError(`The base ${name} is not a local branch, so Sluice cannot commit to it.`, { mend });
}

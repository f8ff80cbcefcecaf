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
import { remoteHome } from './on-remote.ts';

type Followed = NonNullable<BaseBranch['followed']>;

const homeAt = (repo: Repository, { remote, ref, forge }: Followed): Home =>
  forge ? forgeHome(repo, { ...forge, remote }, ref) : remoteHome(repo, remote, ref);

/** The base as it is now. Where that is a remote's branch, this clone's copy of it is brought up to date. */
export async function fetchBase(repo: Repository): Promise<BaseBranch> {
  if (repo.clones && (await repo.clones.shared())) return repo.clones.refresh().then(repo.clones.base);
  const base = await findBase(repo);
  if (!base.followed) return base;
  if (await homeAt(repo, base.followed).tip()) return findBase(repo);
  throw new SluiceError(`The remote ${base.followed.remote} has no branch ${base.name}.`, { mend: 'Push it.' });
}

/** The base as it is now, and where it lives. */
export async function openHome(repo: Repository): Promise<{ base: BaseBranch; home: Home }> {
  const base = await fetchBase(repo);
  if (!base.followed) return { base, home: localHome(repo, localRef(base)) };
  if (base.config.release.forge || !base.followed.forge) return { base, home: homeAt(repo, base.followed) };
  throw new SluiceError(`${CONFIG_FILE} names a forge here, but not on ${base.name}.`, {
    mend: 'Push or pull, so that the two agree.',
  });
}

/** The home for which `commit` was made, or the remote that has taken it over. The present sluice.yaml plays no part. */
export async function recordedHome(repo: Repository, { base_ref }: Promotion, commit: string): Promise<Home> {
  await repo.clones?.bring(commit);
  const shared = await repo.clones?.shared();
  if (!shared && base_ref?.startsWith(LOCAL)) return localHome(repo, base_ref);
  const { forge } = (await readCommittedConfig(repo, { name: 'the base', commit: `${commit}^` })).config.release;
  const remote = shared?.remote ?? forge?.remote ?? base_ref?.split('/')[2];
  const ref = shared?.ref ?? base_ref;
  if (remote && ref) return homeAt(repo, { remote, ref, forge });
  throw new SluiceError(`Sluice cannot tell where the base of ${commit.slice(0, 12)} lives.`);
}

/** The branch that received the change, unless the base has since moved to or from a remote, or has been renamed. */
export async function homeForRollback(repo: Repository, promotion: Promotion): Promise<Home> {
  const { base_ref, promoted_commit } = promotion;
  if (promoted_commit) await repo.clones?.bring(promoted_commit);
  const base = await findBase(repo).catch(() => undefined);
  if (base?.followed) return homeAt(repo, base.followed);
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

import { SluiceError } from '../support/errors.ts';
import type { BaseBranch } from './base-branch.ts';
import { findCommit, type Repository } from './repository.ts';
import { fetchCommand, isShallow } from './shallow.ts';

/**
 * The newest commit that the work tree shares with the base. The base's upstream counts as the base, and a merge in
 * progress as done: otherwise other people's commits would be judged as part of the change.
 */
export async function findMergeBase(repo: Repository, base: BaseBranch): Promise<string> {
  const isLocal = base.ref?.startsWith('refs/heads/');
  const [head, merging, upstream] = await Promise.all([
    findCommit(repo, 'HEAD'),
    findCommit(repo, 'MERGE_HEAD'),
    isLocal ? findUpstream(repo, base.name) : undefined,
  ]);
  if (!head) throw new SluiceError('The current branch has no commit yet.', { mend: `Branch off ${base.name}.` });

  const tips = upstream ? [base.commit, upstream] : [base.commit];
  const answers = await Promise.all(
    (merging ? [head, merging] : [head]).map((side) => repo.git.attempt(['merge-base', side, ...tips])),
  );
  const [own, merged] = answers.map(({ stdout }) => stdout.toString().trim()).filter(Boolean);
  if (!own) throw await noSharedCommit(repo, base);
  if (!merged) return own;
  return (await repo.git.attempt(['merge-base', '--is-ancestor', own, merged])).code === 0 ? merged : own;
}

/** Only a branch of the same name: one that tracks another branch is measured by its own tip. */
async function findUpstream(repo: Repository, name: string): Promise<string | undefined> {
  const tracked = await repo.git.text(['for-each-ref', '--format=%(upstream)', `refs/heads/${name}`]);
  const sameName = tracked.startsWith('refs/remotes/') && tracked.endsWith(`/${name}`);
  return findCommit(repo, sameName ? tracked : `refs/remotes/origin/${name}`);
}

async function noSharedCommit(repo: Repository, base: BaseBranch): Promise<SluiceError> {
  const fetch = (await isShallow(repo)) && (await fetchCommand(repo, base.ref));
  return fetch
    ? new SluiceError(`This clone is too shallow to hold the merge base with ${base.name}.`, { mend: `Run: ${fetch}` })
    : new SluiceError(`HEAD shares no history with ${base.name}.`, { mend: 'Name the right base with --base.' });
}

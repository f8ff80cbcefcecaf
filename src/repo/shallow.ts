import { shellWord } from '../support/text.ts';
import type { Repository } from './repository.ts';

export async function isShallow(repo: Repository): Promise<boolean> {
  return (await repo.git.text(['rev-parse', '--is-shallow-repository'])) === 'true';
}

/** The command that brings `base` (a branch, `remote/branch` or a commit) and its history, if there is a remote. */
export async function fetchCommand(repo: Repository, base: string | undefined): Promise<string | undefined> {
  const remotes = (await repo.git.text(['remote'])).split('\n').filter(Boolean);
  const name = base?.replace(/^refs\/(heads|remotes)\/|[~^].*$/g, '');
  const named = remotes.find((each) => name?.startsWith(`${each}/`));
  const remote = named ?? (remotes.includes('origin') ? 'origin' : remotes[0]);
  if (!remote) return undefined;
  const branch = named ? name?.slice(named.length + 1) : name;
  const fetch = ['git', 'fetch', ...((await isShallow(repo)) ? ['--unshallow'] : []), remote];
  // The refspec is spelt out because a single-branch clone stores no other branch without one.
  const isBranch = branch && !/^(HEAD|[0-9a-f]{7,64})$/.test(branch);
  const wanted = isBranch ? branch : '*';
  return [...fetch, `+refs/heads/${wanted}:refs/remotes/${remote}/${wanted}`].map(shellWord).join(' ');
}

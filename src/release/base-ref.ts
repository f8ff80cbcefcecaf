import type { BaseBranch } from '../repo/base-branch.ts';
import { SluiceError } from '../support/errors.ts';
import { shellWord } from '../support/text.ts';

/** The ref to advance. Never a remote-tracking branch: the next fetch would drop a commit made on it. */
export function localRef({ name, ref = '' }: BaseBranch): string {
  if (ref.startsWith('refs/heads/')) return ref;
  const [, tracking, branch] = ref.match(/^refs\/remotes\/([^/]+\/(.+))$/) ?? [];
  const mend =
    tracking && branch
      ? `Run git branch ${shellWord(branch)} ${shellWord(tracking)}, then try again.`
      : 'Name a branch as `base` in sluice.yaml.';
  throw new SluiceError(`The base ${name} is not a local branch, so Sluice cannot commit to it.`, { mend });
}

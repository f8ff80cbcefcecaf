import { differences, sameEntry, writeBlob, writeTree } from '../repo/commits.ts';
import type { Repository } from '../repo/repository.ts';
import { placeRevert } from '../repo/revert.ts';
import { readTree } from '../repo/tree.ts';
import { SluiceError } from '../support/errors.ts';
import { changelogEntry, changelogOf, withoutEntry } from './changelog.ts';
import { commandsBefore } from './deploy.ts';
import type { Proposal } from './proposal.ts';

/**
 * The tree of `tip` without what `commit` did; undefined if it has none of that. It works from contents, not ancestry,
 * so that it still works after a rebase. Later entries stand beside the changelog's line, and must not conflict with it.
 */
export async function treeWithout(
  repo: Repository,
  proposal: Proposal,
  commit: string,
  tip: string,
  isSettled = false,
) {
  const changelog = changelogOf(proposal, (await commandsBefore(repo, commit)).config.changelog);
  const placement = await placeRevert(repo, commit, tip, changelog);
  if (placement.status === 'already_undone') return undefined;
  if (placement.status === 'conflict') {
    if (isSettled) return undefined;
    const mend = `Settle it by hand with git revert ${commit.slice(0, 12)}, and roll back again. If that leaves nothing to commit or still conflicts, say that it is settled: in the console's form, or with --settled.`;
    throw new SluiceError(placement.reason, { mend, origin: 'policy' });
  }
  const edit = changelog && (await differences(repo, `${commit}^`, commit)).find(({ path }) => path === changelog);
  if (!edit) return placement.tree;
  const { path } = edit;
  const tree = await readTree(repo, tip);
  const [present, content] = [tree.entries.get(path), await tree.read(path)];
  if (!present || !content) return placement.tree;
  const after = sameEntry(present, edit.after)
    ? edit.before
    : { mode: present.mode, oid: await writeBlob(repo, withoutEntry(content, changelogEntry(proposal))) };
  return writeTree(repo, placement.tree, [{ path, after }]);
}

import { someOf } from '../support/text.ts';
import { type Difference, differences, type Entry, isAncestor } from './commits.ts';
import { carryOver } from './merge.ts';
import { type Placement, treeOfEdits } from './place-change.ts';
import type { Repository } from './repository.ts';
import { isRegular, readBlobs, readTree } from './tree.ts';

/** Whether a commit of `tip` has the message that `git revert` gives, and has not been reverted in turn. */
async function isRevertedIn(repo: Repository, commit: string, tip: string): Promise<boolean> {
  const reverts = await repo.git.text(['rev-list', `--grep=^This reverts commit ${commit}`, `${commit}..${tip}`]);
  for (const revert of reverts.split('\n').filter(Boolean)) if (!(await isRevertedIn(repo, revert, tip))) return true;
  return false;
}

async function linesOf(repo: Repository, entry: Entry | undefined): Promise<Set<string>> {
  const [content] = entry && isRegular(entry) ? await readBlobs(repo, [entry]) : [];
  return new Set(
    content
      ?.toString('latin1')
      .replace(/[ \t\r]/g, '')
      .split('\n')
      .filter(Boolean),
  );
}

/** For a revert under another message: no line that the change brought is left, and most that it took are back. */
async function isGoneFrom(repo: Repository, undoing: Difference[], tip: string): Promise<boolean> {
  const { entries } = await readTree(repo, tip);
  for (const { path, before: changed, after: original } of undoing) {
    const [brought, taken, present] = [
      await linesOf(repo, changed),
      await linesOf(repo, original),
      await linesOf(repo, entries.get(path)),
    ];
    const isLeft = [...brought].some((line) => !taken.has(line) && present.has(line));
    const lost = [...taken].filter((line) => !brought.has(line));
    const back = lost.filter((line) => present.has(line));
    const isBack = original ? back.length > 0 && back.length >= lost.length / 2 : !entries.has(path);
    if (isLeft || !isBack) return false;
  }
  return true;
}

/** The tree of `tip` without what `commit` did, and with all that came later. The path `except` stays as it is. */
export async function placeRevert(
  repo: Repository,
  commit: string,
  tip: string,
  except?: string,
): Promise<Placement | { status: 'already_undone' }> {
  const undoing = (await differences(repo, commit, `${commit}^`)).filter(({ path }) => path !== except);
  const { edits, conflicts } = await carryOver(repo, undoing, commit, tip);
  if (conflicts.length > 0) {
    if ((await isRevertedIn(repo, commit, tip)) || (await isGoneFrom(repo, undoing, tip)))
      return { status: 'already_undone' };
    const reason = (await isAncestor(repo, commit, tip))
      ? `Later commits to ${someOf(conflicts)} conflict with the revert.`
      : `The branch's history lacks ${commit.slice(0, 12)}, and its ${someOf(conflicts)} would conflict with the revert.`;
    return { status: 'conflict', reason };
  }
  return edits.length > 0 ? treeOfEdits(repo, tip, edits) : { status: 'already_undone' };
}

import { someOf } from '../support/text.ts';
import { differences, isAncestor } from './commits.ts';
import { carryOver } from './merge.ts';
import { type Placement, treeOfEdits } from './place-change.ts';
import type { Repository } from './repository.ts';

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
    const reason = (await isAncestor(repo, commit, tip))
      ? `Later commits to ${someOf(conflicts)} conflict with the revert.`
      : `The branch's history lacks ${commit.slice(0, 12)}, and its ${someOf(conflicts)} would conflict with the revert.`;
    return { status: 'conflict', reason };
  }
  return edits.length > 0 ? treeOfEdits(repo, tip, edits) : { status: 'already_undone' };
}

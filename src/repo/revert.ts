import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { someOf } from '../support/text.ts';
import { type Difference, differences, type Entry, inScratchFolder, sameEntry, writeBlob } from './commits.ts';
import { type Placement, treeOfEdits } from './place-change.ts';
import type { Repository } from './repository.ts';
import { isRegular, readBlobs, readTree } from './tree.ts';

/** The tree of `tip` without what `commit` did, and with all that came later. */
export async function placeRevert(
  repo: Repository,
  commit: string,
  tip: string,
): Promise<Placement | { status: 'already_undone' }> {
  const { entries } = await readTree(repo, tip);
  const renamed = await renames(repo, commit, tip);
  const edits: Difference[] = [];
  const conflicts: string[] = [];
  for (const { path: pathThen, before, after } of await differences(repo, `${commit}^`, commit)) {
    const path = renamed.get(pathThen) ?? pathThen;
    const present = entries.get(path);
    if (sameEntry(present, before)) continue;
    if (sameEntry(present, after)) {
      edits.push({ path, after: before });
      continue;
    }
    const merged = present && after && before && (await mergeFile(repo, present, after, before));
    if (!merged) conflicts.push(path);
    else if (!sameEntry(merged, present)) edits.push({ path, after: merged });
  }
  if (conflicts.length > 0) {
    return { status: 'conflict', reason: `Later commits to ${someOf(conflicts)} conflict with the revert.` };
  }
  return edits.length > 0 ? treeOfEdits(repo, tip, edits) : { status: 'already_undone' };
}

async function renames(repo: Repository, from: string, to: string): Promise<Map<string, string>> {
  const records = await repo.git.records(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status', from, to]);
  const found = new Map<string, string>();
  for (let index = 0; index < records.length; index += 3) found.set(records[index + 1] ?? '', records[index + 2] ?? '');
  return found;
}

/** Unlike a merge of trees, merge-file runs no merge driver, so no attribute can turn a conflict into a guess. */
async function mergeFile(repo: Repository, ours: Entry, ancestor: Entry, theirs: Entry): Promise<Entry | undefined> {
  const versions = [ours, ancestor, theirs];
  if (!versions.every(isRegular)) return undefined;
  const contents = await readBlobs(repo, versions);
  const { code, stdout } = await inScratchFolder(async (folder) => {
    const fileOf = (index: number) => join(folder, String(index));
    await Promise.all(contents.map((content, index) => writeFile(fileOf(index), content)));
    return repo.git.attempt(['merge-file', '--stdout', ...contents.map((_, index) => fileOf(index))]);
  });
  if (code !== 0) return undefined;
  return { mode: ours.mode === ancestor.mode ? theirs.mode : ours.mode, oid: await writeBlob(repo, stdout) };
}

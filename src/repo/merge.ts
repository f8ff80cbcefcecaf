import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { someOf } from '../support/text.ts';
import type { Change, FileVersion } from './change.ts';
import { type Difference, type Entry, inScratchFolder, sameEntry, writeBlob } from './commits.ts';
import { type Placement, treeOfEdits } from './place-change.ts';
import type { Repository } from './repository.ts';
import { isRegular, MODE, readBlobs, readTree } from './tree.ts';

/** Puts a change on `tip`, merged with whatever has happened there since its base. */
export async function mergeChange(repo: Repository, change: Change, tip: string): Promise<Placement> {
  const entryOf = async (file?: FileVersion) =>
    file && {
      mode: file.mode,
      oid: file.mode === MODE.submodule ? file.content.toString() : await writeBlob(repo, file.content),
    };
  const wanted: Difference[] = [];
  for (const { path, before, after } of change.files) {
    wanted.push({ path, before: await entryOf(before), after: await entryOf(after) });
  }
  const { edits, conflicts } = await carryOver(repo, wanted, change.baseCommit, tip);
  if (conflicts.length > 0) {
    return { status: 'conflict', reason: `Later commits to ${someOf(conflicts)} conflict with this change.` };
  }
  if (edits.length === 0) return { status: 'conflict', reason: 'The base already holds all of this change.' };
  return treeOfEdits(repo, tip, edits);
}

/** The edits that do to `tip` what `wanted` would do to the commit `from`, and the paths where none can. */
export async function carryOver(repo: Repository, wanted: Difference[], from: string, tip: string) {
  const { entries } = await readTree(repo, tip);
  const renamed = await renames(repo, from, tip);
  const edits: Difference[] = [];
  const conflicts: string[] = [];
  for (const { path: pathThen, before, after } of wanted) {
    const path = renamed.get(pathThen) ?? pathThen;
    const present = entries.get(path);
    if (sameEntry(present, after)) continue;
    if (sameEntry(present, before)) {
      edits.push({ path, after });
      continue;
    }
    const merged = present && before && after && (await mergeFile(repo, present, before, after));
    if (!merged) conflicts.push(path);
    else if (!sameEntry(merged, present)) edits.push({ path, after: merged });
  }
  return { edits, conflicts };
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

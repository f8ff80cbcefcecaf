import { someOf } from '../support/text.ts';
import type { Change, FileVersion } from './change.ts';
import { type Difference, differences, sameEntry, writeBlob, writeTree } from './commits.ts';
import type { Repository } from './repository.ts';
import { readTree } from './tree.ts';

export type Placement = { status: 'placed'; tree: string } | { status: 'conflict'; reason: string };

/** Puts a change on `tip`, provided that each of its paths is there as the change's author saw it. */
export async function placeChange(repo: Repository, change: Change, tip: string): Promise<Placement> {
  const { entries } = await readTree(repo, tip);
  const store = async (file?: FileVersion) => file && { mode: file.mode, oid: await writeBlob(repo, file.content) };
  const edits: Difference[] = [];
  for (const file of change.files) {
    const present = entries.get(file.path);
    const before = await store(file.before);
    if (!sameEntry(present, before)) {
      const what = !present ? 'been removed from' : before ? 'changed on' : 'been added to';
      return { status: 'conflict', reason: `${file.path} has ${what} the base since this change was written.` };
    }
    edits.push({ path: file.path, after: await store(file.after) });
  }
  return treeOfEdits(repo, tip, edits);
}

/** git drops a path that it dislikes, and replaces a folder by a file, in silence; so the result is compared. */
export async function treeOfEdits(repo: Repository, tip: string, edits: Difference[]): Promise<Placement> {
  const tree = await writeTree(repo, tip, edits);
  const made = (await differences(repo, tip, tree)).map(({ path }) => path);
  const meant = edits.map(({ path }) => path);
  const lost = made.filter((path) => !meant.includes(path));
  if (lost.length > 0) return { status: 'conflict', reason: `It would replace ${someOf(lost)} on the base.` };
  const dropped = meant.filter((path) => !made.includes(path));
  if (dropped.length > 0) return { status: 'conflict', reason: `git cannot store ${someOf(dropped)}.` };
  return { status: 'placed', tree };
}

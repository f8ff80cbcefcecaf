import type { Change } from './change.ts';
import { refuseTooManyBytes, refuseTooManyFiles } from './change-limits.ts';
import { differences } from './commits.ts';
import type { Repository } from './repository.ts';
import { readBlobs, readTree } from './tree.ts';

/** The change that leads from a commit to another commit or tree. It throws for one over the limits. */
export async function changeBetween(repo: Repository, from: string, to: string): Promise<Change> {
  const [edits, { entries }] = await Promise.all([differences(repo, from, to), readTree(repo, to)]);
  refuseTooManyFiles(edits.map(({ path }) => path));
  refuseTooManyBytes(edits.map(({ path }) => ({ path, size: entries.get(path)?.size ?? 0 })));
  const sides = edits.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const contents = await readBlobs(repo, sides);
  const versions = new Map(
    sides.map((side, at) => [side, { mode: side.mode, content: contents[at] ?? Buffer.alloc(0) }]),
  );
  const files = edits.map(({ path, before, after }) => ({
    path,
    before: before && versions.get(before),
    after: after && versions.get(after),
  }));
  return { baseCommit: from, files };
}

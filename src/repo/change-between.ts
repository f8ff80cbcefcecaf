import type { Change } from './change.ts';
import { refuseLongPaths, refuseTooManyBytes, refuseTooManyFiles } from './change-limits.ts';
import { differences } from './commits.ts';
import type { Repository } from './repository.ts';
import { readBlobs, sizesOf } from './tree.ts';

/** The change that leads from a commit to another commit or tree. It throws for one over the limits. */
export async function changeBetween(repo: Repository, from: string, to: string): Promise<Change> {
  const edits = await differences(repo, from, to);
  const paths = edits.map(({ path }) => path);
  refuseTooManyFiles(paths);
  refuseLongPaths(paths);
  const sides = edits.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const sizeOf = await sizesOf(repo, sides);
  refuseTooManyBytes(edits.map(({ path, before, after }) => ({ path, size: Math.max(sizeOf(before), sizeOf(after)) })));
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

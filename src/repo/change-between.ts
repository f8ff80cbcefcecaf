import { isUtf8 } from 'node:buffer';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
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
  await refuseMisreadPaths(repo, [from, to], paths);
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

/** Such a file would land under another name. */
async function refuseMisreadPaths(repo: Repository, sides: string[], paths: string[]): Promise<void> {
  const misread = paths.find((path) => path.includes('\uFFFD'));
  if (!misread || isUtf8(await repo.git.bytes(['diff-tree', '-r', '-z', '--name-only', ...sides]))) return;
  throw new SluiceError(`The name of ${oneLine(misread)} is not UTF-8.`, {
    mend: 'Rename the file.',
    origin: 'policy',
  });
}

import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { writeTree } from '../engine/workspace/write-tree.ts';
import { dataDirOf } from '../repo/repository.ts';
import { readTree } from '../repo/tree.ts';
import { namingFullDisk } from '../support/full-disk.ts';
import type { Release } from './release.ts';

/** A new folder with the files of a commit or tree, among others of its `kind`. */
export async function freshCopy({ repo, settings }: Release, kind: string, commit: string): Promise<string> {
  const parent = join(dataDirOf(repo, settings), 'release', kind);
  await mkdir(parent, { recursive: true });
  const folder = join(await mkdtemp(join(parent, 'copy-')), 'tree');
  await mkdir(folder);
  await writeTree(repo, await readTree(repo, commit), folder).catch((error: unknown) => {
    throw namingFullDisk(error, parent, 'CONTRIB_DATA_DIR');
  });
  return folder;
}

/** As `freshCopy`, but made once: it serves every look during a window. */
export async function keptCopy(release: Release, commit: string): Promise<string> {
  const kept = join(dataDirOf(release.repo, release.settings), 'release', 'watch', commit, 'tree');
  if (existsSync(kept)) return kept;
  await rename(dirname(await freshCopy(release, 'watch', commit)), dirname(kept));
  await removeOtherCopies(kept);
  return kept;
}

/** A copy that cannot be removed, as after a command that ran as another user, is no reason to fail. */
export const removeCopy = (copy: string) => rm(dirname(copy), { recursive: true, force: true }).catch(() => {});

export async function removeOtherCopies(copy: string): Promise<void> {
  const parent = dirname(dirname(copy));
  const others = (await readdir(parent)).filter((name) => name !== basename(dirname(copy)));
  for (const name of others) await removeCopy(join(parent, name, 'tree'));
}

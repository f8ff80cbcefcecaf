import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileVersion } from '../../repo/change.ts';
import type { Repository } from '../../repo/repository.ts';
import { isTreePath, MODE, readBlobs, type Tree, type TreeEntry } from '../../repo/tree.ts';
import { SluiceError } from '../../support/errors.ts';

const BATCH = { files: 500, bytes: 32 * 1024 * 1024 };

export type PlacedFile = FileVersion & { path: string };

/** Writes a commit's files into an empty folder from git's blobs, so no attribute can hide or rewrite one. */
export async function writeTree(
  repo: Repository,
  tree: Tree,
  folder: string,
  include: (path: string) => boolean = () => true,
): Promise<void> {
  const paths = [...tree.entries.keys()].filter(include);
  makeFolders(folder, paths);
  for await (const files of readInBatches(repo, tree, paths)) for (const file of files) place(folder, file);
}

/** Writes files into an empty folder. */
export function writeLayer(folder: string, files: readonly PlacedFile[]): void {
  makeFolders(
    folder,
    files.map(({ path }) => path),
  );
  for (const file of files) place(folder, file);
}

export async function* readInBatches(
  repo: Repository,
  tree: Tree,
  paths: readonly string[],
): AsyncGenerator<PlacedFile[]> {
  let batch: (TreeEntry & { path: string })[] = [];
  let bytes = 0;
  for (const [index, path] of paths.entries()) {
    const entry = tree.entries.get(path);
    if (entry) batch.push({ ...entry, path });
    bytes += entry?.size ?? 0;
    if (batch.length < BATCH.files && bytes < BATCH.bytes && index < paths.length - 1) continue;
    const contents = await readBlobs(repo, batch);
    yield batch.map(({ path, mode }, at) => ({ path, mode, content: contents[at] ?? Buffer.alloc(0) }));
    batch = [];
    bytes = 0;
  }
}

/** All folders exist before any link does, and files are created exclusively, so no write can pass through a link. */
function makeFolders(folder: string, paths: readonly string[]): void {
  const escaping = paths.find((path) => !isTreePath(path));
  if (escaping !== undefined) throw new SluiceError(`The path ${JSON.stringify(escaping)} leads out of the tree.`);
  for (const parent of new Set(paths.map((path) => dirname(path))))
    mkdirSync(join(folder, parent), { recursive: true });
}

function place(folder: string, { path, mode, content }: PlacedFile): void {
  const target = join(folder, path);
  if (mode === MODE.submodule) mkdirSync(target, { recursive: true });
  else if (mode === MODE.link) symlinkSync(content, target);
  else writeFileSync(target, content, { flag: 'wx', mode: mode === MODE.executable ? 0o755 : 0o644 });
}

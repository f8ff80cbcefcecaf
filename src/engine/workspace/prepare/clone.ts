import { execFile } from 'node:child_process';
import { mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gitIn } from '../../../repo/git.ts';
import type { Repository } from '../../../repo/repository.ts';
import type { Tree } from '../../../repo/tree.ts';
import { writeTree } from '../write-tree.ts';

/** The base with its history and tags, which installs read for a version. It has no remote, hook or setting of the owner's. */
export async function cloneBase(repo: Repository, tree: Tree, folder: string): Promise<void> {
  await mkdir(folder);
  await writeTree(repo, tree, folder);
  const git = gitIn(folder);
  const format = tree.commit.length > 40 ? 'sha256' : 'sha1';
  await git.text(['init', '-q', '--template=', '--initial-branch=main', `--object-format=${format}`]);
  await git.text(['config', 'core.logAllRefUpdates', 'false']);
  const fetch = [
    ...['-c', 'protocol.version=2', '-c', 'protocol.file.allow=always', 'fetch', '-q', '--no-auto-gc'],
    ...['--update-shallow', '--update-head-ok', '--no-write-fetch-head', '--no-recurse-submodules'],
  ];
  const source = [repo.gitDir, `${tree.commit}:refs/heads/main`];
  // A partial clone lacks the files of older commits.
  if ((await git.attempt([...fetch, ...source])).code !== 0) await git.text([...fetch, '--depth=1', ...source]);
  await git.text(['read-tree', tree.commit]);
}

/** Leaves only what the install added. It enters real folders only, so no link that the run made is followed. */
export async function removeTracked(tree: Tree, folder: string): Promise<void> {
  await promisify(execFile)('chmod', ['-R', 'u+rwX', '--', folder]);
  const trackedFolders = new Set<string>();
  for (const path of tree.entries.keys()) {
    for (let parent = dirname(path); parent !== '.'; parent = dirname(parent)) trackedFolders.add(parent);
  }

  async function sweep(parent: string): Promise<void> {
    for (const entry of await readdir(join(folder, parent), { withFileTypes: true })) {
      const path = join(parent, entry.name);
      if (trackedFolders.has(path) && entry.isDirectory()) {
        await sweep(path);
        if ((await readdir(join(folder, path))).length === 0) await rmdir(join(folder, path));
      } else if (trackedFolders.has(path) || tree.entries.has(path) || path === '.git') {
        await rm(join(folder, path), { recursive: true });
      }
    }
  }
  await sweep('');
}

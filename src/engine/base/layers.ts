import { holdsCredentials } from '../../repo/denylist.ts';
import { readTree, type Tree } from '../../repo/tree.ts';
import { keyOf } from '../../support/digest.ts';
import { VERSION } from '../../support/package.ts';
import type { Machine } from './workspace.ts';
import { type Selection, writeTree } from './write-tree.ts';

interface Written {
  commit: string;
  folder: string;
}

export interface Layer extends Selection {
  name: string;
}

export const TRACKED_FILES: Layer = { name: 'tracked', includes: (path) => !holdsCredentials(path) };

/** The cached folder with a layer's files of `tree`. A new base shares the files that it has in common with the last. */
export async function folderOf(layer: Layer, tree: Tree, { repo, cache, sandbox }: Machine): Promise<string> {
  const lastKey = keyOf('last layer', layer.name);
  let isNew = false;
  const built = await cache.folder('tree', keyOf(VERSION, layer.name, tree.id), async (folder) => {
    const last = await cache.readFact<Written>(lastKey);
    // git may have dropped that commit since.
    const lastTree = last && (await readTree(repo, last.commit).catch(() => undefined));
    await writeTree(repo, tree, folder, { ...layer, earlier: lastTree && { tree: lastTree, folder: last.folder } });
    await sandbox.adopt(folder);
    isNew = true;
  });
  if (isNew) await cache.writeFact(lastKey, { commit: tree.commit, folder: built } satisfies Written);
  return built;
}

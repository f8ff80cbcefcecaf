import type { RepoConfig } from '../config/repo-config.ts';
import { pathMatcher } from './path-pattern.ts';
import type { Tree } from './tree.ts';

export type AllowedFile = RepoConfig['files'][number];

export function pathsOf(tree: Tree, { path }: AllowedFile): string[] {
  return tree.entries.has(path) ? [path] : [...tree.entries.keys()].filter(pathMatcher(path));
}

/**
 * One entry for each file of the tree that `files` names; the denylist is not applied.
 * Where entries overlap, the later one gives the task types, and `test`, `goal` and `source` if it has them.
 */
export function allowedFiles(tree: Tree, config: RepoConfig): AllowedFile[] {
  const allowed = new Map<string, AllowedFile>();
  for (const entry of config.files) {
    for (const path of pathsOf(tree, entry)) {
      const earlier = allowed.get(path);
      allowed.set(path, {
        path,
        tasks: entry.tasks,
        test: entry.test ?? earlier?.test,
        goal: entry.goal ?? earlier?.goal,
        source: entry.source ?? earlier?.source,
      });
    }
  }
  return [...allowed.values()];
}

/** The paths and globs under `files` that name no file of the tree. */
export function unmatchedEntries(tree: Tree, config: RepoConfig): string[] {
  return config.files.filter((entry) => pathsOf(tree, entry).length === 0).map(({ path }) => path);
}

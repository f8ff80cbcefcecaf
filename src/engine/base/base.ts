import type { RepoConfig } from '../../config/repo-config.ts';
import type { Tree } from '../../repo/tree.ts';

export interface Base {
  tree: Tree;
  config: RepoConfig;
}

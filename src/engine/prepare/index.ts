import { join } from 'node:path';
import type { RepoConfig } from '../../config/repo-config.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Tree } from '../../repo/tree.ts';
import { type Mount, type Sandbox, SYSTEM_PATH } from '../../sandbox/sandbox.ts';
import { keyOf } from '../../support/digest.ts';
import type { Cache } from '../base/cache.ts';
import { toolchain } from '../languages/javascript/toolchain/index.ts';
import { TOOLS_PATH, type Variables } from '../languages/toolchain.ts';
import type { Progress } from '../progress.ts';
import { accessFor } from './access.ts';
import { cloneBase, removeTracked } from './clone.ts';
import { maskFiles } from './credentials.ts';
import { install } from './install.ts';

/** All that a later run needs besides the tree. */
export interface Prepared {
  key: string;
  /** To be stacked under the tree. */
  layers: string[];
  mounts: Mount[];
  env: Variables;
}

interface Preparation {
  repo: Repository;
  tree: Tree;
  command: string | undefined;
  config: RepoConfig;
  sandbox: Sandbox;
  cache: Cache;
  fresh?: boolean;
  progress?: Progress;
}

export async function prepare({
  repo,
  tree,
  command,
  config,
  sandbox,
  cache,
  fresh,
  progress,
}: Preparation): Promise<Prepared> {
  const toolchains = [toolchain].filter((each) => each.appliesTo(tree));
  const runtimes = await Promise.all(toolchains.map((each) => each.runtime(tree)));
  const ids = runtimes.map(({ id }) => id);
  const mounts = runtimes.flatMap((runtime) => runtime.mounts);
  const PATH = [...new Set([...runtimes.map(({ path }) => path), SYSTEM_PATH].join(':').split(':'))].join(':');
  const env: Variables = Object.assign({ PATH }, ...runtimes.map((runtime) => runtime.env));
  if (command === undefined) return { key: keyOf(ids), layers: [], mounts, env };

  const installations = await Promise.all(toolchains.map((each) => each.installation(command, tree)));
  // With no toolchain to say what the command reads, it may read anything.
  const inputs = installations.length > 0 ? installations.map((each) => each.inputs) : tree.commit;
  const key = keyOf(command, ids, config.prepare_env, inputs);
  if (fresh) await cache.forget('prepared', key);

  const result = await cache.folder('prepared', key, async (folder) => {
    progress?.({ type: 'step', text: `Preparing: ${command}` });
    const access = await accessFor(installations, config.prepare_env);
    const kept = { tree: join(folder, 'tree'), tools: join(folder, 'tools') };
    await cloneBase(repo, tree, kept.tree);
    await cache.withScratch((home) =>
      install({ command, installations, access, sandbox, mounts, env, folders: { ...kept, home } }),
    );
    await removeTracked(tree, kept.tree);
    await maskFiles(folder, access.secrets);
  });
  return {
    key,
    layers: [join(result, 'tree')],
    mounts: [...mounts, { source: join(result, 'tools'), target: TOOLS_PATH }],
    env,
  };
}

import { basename, join } from 'node:path';
import type { RepoConfig } from '../../../config/repo-config.ts';
import type { Repository } from '../../../repo/repository.ts';
import type { Tree } from '../../../repo/tree.ts';
import { type Mount, type Sandbox, SYSTEM_PATH } from '../../../sandbox/sandbox.ts';
import { keyOf } from '../../../support/digest.ts';
import { type Installation, TOOLS_PATH, type Variables } from '../../languages/toolchain.ts';
import type { Progress } from '../../progress.ts';
import type { Cache } from '../cache.ts';
import { toolchainsOf } from '../commands.ts';
import { accessFor } from './access.ts';
import { cloneBase, removeTracked } from './clone.ts';
import { maskFiles } from './credentials.ts';
import { install } from './install.ts';

/** All that a later run needs besides the tree. */
export interface Prepared {
  key: string;
  /** The cache's folder that holds it, if anything was installed. */
  folder?: string;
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

interface Plan extends Pick<Prepared, 'mounts' | 'env'> {
  id: string;
  installations: Installation[];
}

export async function prepare(preparation: Preparation): Promise<Prepared> {
  const { repo, tree, command, config, sandbox, cache, fresh, progress } = preparation;
  const { id, installations, mounts, env } = await planFor(tree, command);
  if (command === undefined) return { key: id, layers: [], mounts, env };

  const build = async (folder: string) => {
    progress?.({ type: 'step', text: `Preparing: ${command}` });
    const access = await accessFor(installations, config.prepare_env);
    const kept = { tree: join(folder, 'tree'), tools: join(folder, 'tools') };
    await cloneBase(repo, tree, kept.tree);
    await cache.withScratch((home) =>
      install({ command, installations, access, sandbox, mounts, env, folders: { ...kept, home } }),
    );
    await removeTracked(tree, kept.tree);
    await maskFiles(folder, access.secrets);
  };
  const result = await cache.folder('prepared', keyOf(id, config.prepare_env), build, { fresh });
  return {
    // A second install from the same manifests may bring other versions.
    key: basename(result),
    folder: result,
    layers: [join(result, 'tree')],
    mounts: [...mounts, { source: join(result, 'tools'), target: TOOLS_PATH }],
    env,
  };
}

async function planFor(tree: Tree, command: string | undefined): Promise<Plan> {
  const toolchains = toolchainsOf(tree);
  const runtimes = await Promise.all(toolchains.map((each) => each.runtime(tree)));
  const installations = command ? await Promise.all(toolchains.map((each) => each.installation(command, tree))) : [];
  // With no toolchain to say what a command reads, it may read anything.
  const inputs = command && toolchains.length === 0 ? tree.commit : installations.map((each) => each.inputs);
  // The system's folders go last, or one language's would hide the interpreter of the next.
  const system = SYSTEM_PATH.split(':');
  const own = runtimes.flatMap(({ path }) => path.split(':')).filter((folder) => !system.includes(folder));
  const PATH = [...new Set([...own, ...system])].join(':');
  return {
    id: keyOf(
      command,
      runtimes.map(({ id }) => id),
      inputs,
    ),
    installations,
    mounts: runtimes.flatMap(({ mounts }) => mounts),
    env: Object.assign({ PATH }, ...runtimes.map(({ env }) => env)),
  };
}

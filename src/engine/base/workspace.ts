import type { LimitFunction } from 'p-limit';
import type { RepoConfig } from '../../config/repo-config.ts';
import type { Settings } from '../../config/settings.ts';
import type { ChangedFile } from '../../repo/change.ts';
import { holdsCredentials } from '../../repo/denylist.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Tree } from '../../repo/tree.ts';
import { type Limits, type RunOutcome, type RunSpec, run, type Sandbox } from '../../sandbox/sandbox.ts';
import { keyOf } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { prepare } from '../prepare/index.ts';
import type { Progress } from '../progress.ts';
import type { Cache } from './cache.ts';
import { MAX_OUTPUT_MB } from './limits.ts';
import { type PlacedFile, readInBatches, writeLayer, writeTree } from './write-tree.ts';

/** What all bases of one repository share. */
export interface Machine {
  repo: Repository;
  settings: Settings;
  cache: Cache;
  sandbox: Sandbox;
  /** Holds runs of the project's commands to `CONTRIB_RUN_BUDGET` at once. */
  budget: LimitFunction;
}

export interface TreeRun extends Pick<RunSpec, 'env' | 'mounts' | 'collect'> {
  script: string;
  /** Put on top of the base. */
  files: readonly Omit<ChangedFile, 'before'>[];
  /** The base's `.env` and key files that this run needs. It has no others. */
  credentials: readonly string[];
  timeMs: number;
}

export type TreeOutcome = Exclude<RunOutcome, { status: 'sandbox_failed' }>;

/** A base's files and prepared dependencies, ready to run commands in. */
export interface Workspace {
  machine: Machine;
  tree: Tree;
  /** Differs whenever a command might give another result here. */
  key: string;
  /** The base's `.env` and key files. */
  credentialFiles: string[];
  /** Throws where the sandbox itself failed. */
  run(request: TreeRun): Promise<TreeOutcome>;
  /** The time limit for a command that takes `baseMs` on the base, or whose time is not yet known. */
  timeLimit(baseMs?: number): number;
}

interface WorkspaceRequest {
  tree: Tree;
  config: RepoConfig;
  prepareCommand: string | undefined;
  fresh: boolean;
  progress: Progress;
}

const SLOW_SUITE_FACTOR = 5;
const UNKNOWN_TIME_FACTOR = 20;

export async function openWorkspace(machine: Machine, request: WorkspaceRequest): Promise<Workspace> {
  const { repo, settings, cache, sandbox, budget } = machine;
  const { tree, config, prepareCommand: command, fresh, progress } = request;
  const limits: Omit<Limits, 'timeMs'> = {
    memoryMb: settings.CONTRIB_RUN_MEMORY_MB,
    diskMb: settings.CONTRIB_RUN_DISK_MB,
    processes: 1024,
    outputBytes: MAX_OUTPUT_MB * 1024 * 1024,
  };
  const preparation = { repo, tree, command, config, sandbox, cache };
  const { key } = await prepare({ ...preparation, fresh, progress });

  // Asked for at every run, since a cache that several processes share may have dropped them in between.
  const prepared = () => prepare({ ...preparation, fresh: false, progress: () => {} });
  const trackedFiles = () =>
    cache.folder('tree', tree.id, async (folder) => {
      await writeTree(repo, tree, folder, (path) => !holdsCredentials(path));
      await sandbox.adopt(folder);
    });

  async function runOnTop(
    layer: string,
    { script, files, credentials, timeMs, ...extra }: TreeRun,
  ): Promise<TreeOutcome> {
    const written: PlacedFile[] = files.flatMap(({ path, after }) => (after ? { path, ...after } : []));
    const untouched = credentials.filter((path) => !files.some((file) => file.path === path));
    for await (const batch of readInBatches(repo, tree, untouched)) written.push(...batch);
    writeLayer(layer, written);
    const [tracked, installed] = await Promise.all([trackedFiles(), prepared(), sandbox.adopt(layer)]);
    const outcome = await run(sandbox, {
      command: ['sh', '-c', script],
      layers: [layer, tracked, ...installed.layers],
      removed: removedPaths(files, written),
      mounts: [...installed.mounts, ...(extra.mounts ?? [])],
      env: { ...installed.env, CI: 'true', NO_COLOR: '1', ...extra.env },
      collect: extra.collect,
      limits: { ...limits, timeMs },
    });
    if (outcome.status === 'sandbox_failed') throw new SluiceError(outcome.cause, { mend: outcome.mend });
    return outcome;
  }

  const usualMs = settings.CONTRIB_RUN_TIMEOUT * 1000;
  return {
    machine,
    tree,
    key: keyOf(tree.id, key, limits),
    credentialFiles: [...tree.entries.keys()].filter(holdsCredentials),
    run: (treeRun) => budget(() => cache.withScratch((layer) => runOnTop(layer, treeRun))),
    timeLimit: (baseMs) =>
      baseMs === undefined ? usualMs * UNKNOWN_TIME_FACTOR : Math.max(usualMs, Math.ceil(baseMs * SLOW_SUITE_FACTOR)),
  };
}

/** Where a file becomes a folder or the other way round, the new layer already hides the old. */
function removedPaths(files: TreeRun['files'], written: readonly PlacedFile[]): string[] {
  const nested = (a: string, b: string) => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
  return files
    .filter(({ path, after }) => !after && !written.some((file) => nested(file.path, path)))
    .map(({ path }) => path);
}

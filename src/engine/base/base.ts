import type { RepoConfig } from '../../config/repo-config.ts';
import type { Settings } from '../../config/settings.ts';
import type { Tree } from '../../repo/tree.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { keyOf } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { once, oncePerKey } from '../../support/once.ts';
import type { DetectedCommands } from '../languages/toolchain.ts';
import type { Progress } from '../progress.ts';
import type { Cache } from './cache.ts';
import { resolveCommands } from './commands.ts';
import { hasExpired, openProjectChecks, type ProjectChecks } from './project-checks.ts';
import { openSuite, type Suite } from './suite.ts';
import { type Machine, openWorkspace, type Workspace } from './workspace.ts';

/** One trusted commit and what is true of it. Each fact is worked out when first asked for, and then kept. */
export interface Base {
  tree: Tree;
  config: RepoConfig;
  settings: Settings;
  /** For the report: where the settings came from. */
  notes: string[];
  sandbox(): Promise<Sandbox>;
  commands(): Promise<DetectedCommands>;
  /** Runs `prepare` if its result is not cached. */
  workspace(progress?: Progress): Promise<Workspace>;
  /** Throws when no test passes. */
  suite(options?: { command?: string; progress?: Progress }): Promise<Suite>;
  projectChecks(progress?: Progress): Promise<ProjectChecks>;
  /** The result of `work`, which must be JSON, kept on disk. `name` holds all that it depends on besides the tree. */
  fact<T>(name: readonly unknown[], work: () => Promise<T>): Promise<T>;
  withScratch: Cache['withScratch'];
}

interface BaseRequest extends Pick<Base, 'tree' | 'config' | 'settings'> {
  machine(): Promise<Machine>;
  /** Ignores what earlier processes have cached. */
  fresh: boolean;
}

const SILENT: Progress = () => {};

export function openBase({ tree, config, settings, machine, fresh }: BaseRequest): Base {
  const commands = once(() => resolveCommands(tree, config));
  const [workspaces, suites, checks] = [oncePerKey<Workspace>(), oncePerKey<Suite>(), oncePerKey<ProjectChecks>(1)];

  const workspace = (progress = SILENT) =>
    workspaces('', async () =>
      openWorkspace(await machine(), { tree, config, prepareCommand: (await commands()).prepare, fresh, progress }),
    );

  const suite: Base['suite'] = async ({ command, progress = SILENT } = {}) => {
    const resolved = await commands();
    const test = command ?? resolved.test;
    if (!test) {
      throw new SluiceError('Sluice found no tests on the base, and judges nothing without them.', {
        mend: 'Commit a test, or name the command with `test` in sluice.yaml or with --test.',
      });
    }
    return suites(test, async () => openSuite(await workspace(progress), { ...resolved, test }, { fresh, progress }));
  };

  let round = 0;
  const checksOfRound = (progress: Progress) =>
    checks(String(round), async () => {
      const { ci, test, build } = await commands();
      if (!ci || ci === test) return { status: 'none' };
      const setup = test ? (await suite({ progress })).facts.setup : { build, credentials: [] };
      return openProjectChecks(await workspace(progress), { command: ci, setup, fresh, progress });
    });

  const facts = oncePerKey<unknown>();
  function fact<T>(name: readonly unknown[], work: () => Promise<T>): Promise<T> {
    const key = keyOf('fact', tree.id, name);
    return facts(key, async () => {
      const { cache } = await machine();
      const known = fresh ? undefined : await cache.readFact<{ value: T }>(key);
      if (known) return known.value;
      const value = await work();
      await cache.writeFact(key, { value });
      return value;
    }) as Promise<T>;
  }

  async function projectChecks(progress = SILENT): Promise<ProjectChecks> {
    const asked = round;
    if (hasExpired(await checksOfRound(progress))) round = Math.max(round, asked + 1);
    return checksOfRound(progress);
  }

  const sandbox = async () => (await machine()).sandbox;
  const withScratch: Base['withScratch'] = async (work) => (await machine()).cache.withScratch(work);
  return { tree, config, settings, notes: [], sandbox, commands, workspace, suite, projectChecks, fact, withScratch };
}

import type { RepoConfig } from '../config/repo-config.ts';
import type { Settings } from '../config/settings.ts';
import type { Tree } from '../repo/tree.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { keyOf } from '../support/digest.ts';
import { SluiceError } from '../support/errors.ts';
import { once, oncePerKey } from '../support/once.ts';
import type { DetectedCommands } from './languages/toolchain.ts';
import type { Progress } from './progress.ts';
import { hasExpired, openProjectChecks, type ProjectChecks } from './tests/project-checks.ts';
import { openSuite, type Suite } from './tests/suite.ts';
import type { Cache } from './workspace/cache.ts';
import { resolveCommands } from './workspace/commands.ts';
import { hidingCredentials } from './workspace/credentials/index.ts';
import { type Machine, openWorkspace, type Workspace } from './workspace/workspace.ts';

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
  /** Throws when no test passes. With `mayCarry`, its facts may be those of an earlier base. */
  suite(options?: { command?: string; progress?: Progress; mayCarry?: boolean }): Promise<Suite>;
  /** Whether this process has opened that suite, so that asking for it is likely to start nothing. */
  isWarm(command?: string): boolean;
  projectChecks(progress?: Progress): Promise<ProjectChecks>;
  /** The same, where it is known already. Otherwise a way to run them that has not been tried on the base. */
  untriedChecks(progress?: Progress): Promise<ProjectChecks>;
  /** The result of `work`, which must be JSON, kept on disk. `name` holds all that it depends on besides the tree. */
  fact<T>(name: readonly unknown[], work: () => Promise<T>): Promise<T>;
  /** Like a fact, but of any type, and kept only in this process and for a while. */
  remembered<T>(name: readonly unknown[], work: () => Promise<T>): Promise<T>;
  withScratch: Cache['withScratch'];
  /** Starts a look for damage in the cached folders that are open. What is asked for next waits, and rebuilds them. */
  lookForDamage(): void;
  /** The result throws if a workspace or suite that is asked for after this call has run on a damaged cache. */
  watchRuns(): () => Promise<void>;
}

interface BaseRequest extends Pick<Base, 'tree' | 'config' | 'settings'> {
  machine(): Promise<Machine>;
  /** Ignores what earlier processes have cached. */
  fresh: boolean;
}

const REMEMBERED = 32;
const SILENT: Progress = () => {};

export function openBase({ tree, config, settings, machine, fresh }: BaseRequest): Base {
  const commands = once(() => resolveCommands(tree, config));
  const [workspaces, suites, checks] = [oncePerKey<Workspace>(), oncePerKey<Suite>(), oncePerKey<ProjectChecks>(1)];

  /** Every workspace that was opened. All but the last were lost to damage or eviction, with what rested on them. */
  const opened: Workspace[] = [];
  const timesAsked = new Map<Workspace, number>();
  const warm = new Set<string | undefined>();
  let lost = 0;
  let looking: Promise<unknown> | undefined;

  async function workspace(progress = SILENT): Promise<Workspace> {
    await looking;
    const count = opened.length;
    if (count > lost && !(await opened.at(-1)?.folders.arePresent())) lost = Math.max(lost, count);
    const current = await workspaces(String(lost), async () => {
      const request = { tree, config, prepareCommand: (await commands()).prepare, fresh, progress };
      const next = await hidingCredentials(tree, openWorkspace(await machine(), request));
      opened.push(next);
      return next;
    });
    timesAsked.set(current, (timesAsked.get(current) ?? 0) + 1);
    return current;
  }

  function lookForDamage(): void {
    looking = opened.at(-1)?.folders.areIntact();
  }

  function watchRuns(): () => Promise<void> {
    const before = new Map(timesAsked);
    return async () => {
      for (const [each, times] of timesAsked) if (times !== before.get(each)) await each.folders.confirm();
    };
  }

  const suite: Base['suite'] = async ({ command, progress = SILENT, mayCarry = false } = {}) => {
    const resolved = await commands();
    const test = command ?? resolved.test;
    if (!test) {
      throw new SluiceError('Sluice found no tests on the base, and judges nothing without them.', {
        mend: 'Commit a test, or name the command with `test` in sluice.yaml or with --test.',
      });
    }
    const current = await workspace(progress);
    const found = await suites(`${opened.indexOf(current)} ${test}`, () =>
      hidingCredentials(tree, openSuite(current, { ...resolved, test }, { fresh, mayCarry, progress })),
    );
    warm.add(command);
    if (!mayCarry) await hidingCredentials(tree, found.survey());
    return found;
  };

  let round = 0;
  async function checksOfRound(progress: Progress, mayTry = true): Promise<ProjectChecks> {
    const { ci, test, build } = await commands();
    if (!ci || ci === test) return { status: 'none' };
    const current = await workspace(progress);
    const open = async () => {
      const tests = test ? await suite({ progress, mayCarry: true }) : undefined;
      return openProjectChecks(current, { command: ci, suite: tests, build, fresh, mayTry, progress });
    };
    return mayTry ? checks(`${opened.indexOf(current)} ${round}`, open) : open();
  }

  const [facts, recent] = [oncePerKey<unknown>(), oncePerKey<unknown>(REMEMBERED)];
  function fact<T>(name: readonly unknown[], work: () => Promise<T>): Promise<T> {
    const key = keyOf('fact', tree.id, name);
    return facts(key, async () => {
      const { cache } = await machine();
      const known = fresh ? undefined : await cache.readFact<{ value: T }>(key);
      if (known) return known.value;
      const confirmRuns = watchRuns();
      const value = await work();
      await confirmRuns();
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
  return {
    tree,
    config,
    settings,
    notes: [],
    sandbox,
    commands,
    workspace,
    suite,
    isWarm: (command) => warm.has(command),
    projectChecks,
    untriedChecks: (progress = SILENT) => checksOfRound(progress, false),
    fact,
    remembered: <T>(name: readonly unknown[], work: () => Promise<T>) => recent(keyOf(name), work) as Promise<T>,
    withScratch,
    lookForDamage,
    watchRuns,
  };
}

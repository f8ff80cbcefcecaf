import { MODE } from '../../repo/tree.ts';
import { keyOf } from '../../support/digest.ts';
import { oncePerKey } from '../../support/once.ts';
import type { DetectedCommands } from '../languages/toolchain.ts';
import type { Progress } from '../progress.ts';
import type { MutantHost, Narrowing } from '../results/command.ts';
import { roleOf } from '../roles.ts';
import { toolchainsOf } from '../workspace/commands.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { testCommandFor } from './command.ts';
import { runTests, type TestRun, type TestRunRequest } from './run.ts';
import { addRun, type SuiteFacts, surveySuite } from './survey.ts';
import { regressions } from './tally.ts';

interface RunOptions extends Partial<Pick<TestRunRequest, 'marked' | 'mounts' | 'timeMs'>> {
  only?: Narrowing;
}

/** A base's tests under one command. */
export interface Suite {
  command: string;
  /** Differs whenever its facts might. */
  key: string;
  /** Undefined for a command that Sluice does not recognise. */
  runner?: string;
  readonly facts: SuiteFacts;
  timeLimitMs: number;
  /** Whether a file is part of the tests: by its name, because it holds some, or because the command runs it. */
  owns(path: string): boolean;
  run(files: TestRunRequest['files'], options?: RunOptions): Promise<TestRun>;
  /** Whether a run heeds `only`. */
  canNarrow: boolean;
  mutantHost?: MutantHost;
  /** Runs the base again before a failure is blamed on a change, since a flaky test may pass twice by luck. */
  lookForFlakes(): Promise<void>;
  /** The names of the tests that stop passing when the file is emptied; undefined when it broke the run as a whole. */
  testsThatNeed(path: string, progress?: Progress): Promise<string[] | undefined>;
}

/** The base is run this often at most, and beyond a third time only while its suite is quick. */
const FLAKE_SEARCH = { runs: 6, ms: 3000 };

export async function openSuite(
  workspace: Workspace,
  commands: DetectedCommands & { test: string },
  options: { fresh: boolean; progress: Progress },
): Promise<Suite> {
  const { tree, machine } = workspace;
  const command = await testCommandFor(commands.test, tree, toolchainsOf(tree));
  const key = keyOf('suite', workspace.key, command.script, commands.build, commands.spareBuild);

  const known = options.fresh ? undefined : await machine.cache.readFact<SuiteFacts>(key);
  if (!known) options.progress({ type: 'step', text: `Running the base's tests: ${commands.test}` });
  let facts = known ?? (await surveySuite(workspace, command, commands));
  if (!known) await machine.cache.writeFact(key, facts);

  const timeLimitMs = workspace.timeLimit(facts.durationMs);
  const run: Suite['run'] = async (files, { only, timeMs = timeLimitMs, ...options } = {}) => {
    const script = (only && (await command.only?.(only))) ?? command.script;
    return runTests(workspace, { ...facts.setup, command: { ...command, script }, files, ...options, timeMs });
  };

  async function lookForFlakes(): Promise<void> {
    const deadline = performance.now() + FLAKE_SEARCH.ms;
    while (facts.runs < FLAKE_SEARCH.runs && performance.now() < deadline) {
      const again = await run([]);
      if (again.status !== 'finished' || again.unread) break;
      facts = addRun(facts, again);
      await machine.cache.writeFact(key, facts);
    }
  }

  async function testsThatNeed(path: string, progress?: Progress): Promise<string[] | undefined> {
    const emptiedKey = keyOf('emptied', key, path);
    const cached = options.fresh ? undefined : await machine.cache.readFact<{ names?: string[] }>(emptiedKey);
    if (cached) return cached.names;
    progress?.({ type: 'step', text: `Trying whether the tests need ${path}` });
    const emptied = await run([{ path, after: { mode: MODE.file, content: Buffer.alloc(0) } }]);
    const broken = emptied.status === 'finished' ? regressions(facts.tests, emptied.cases) : undefined;
    const names = broken?.filter(({ onBase }) => onBase).map(({ name }) => name);
    // A limit may be this machine's doing, so it is not remembered.
    if (emptied.status !== 'limit') await machine.cache.writeFact(emptiedKey, { names });
    return names;
  }

  const programs = toolchainsOf(tree).flatMap((toolchain) => toolchain.programsIn(command.script));
  const ownFiles = new Set([...programs, ...facts.tests.map(({ file }) => file)]);
  const emptiedFiles = oncePerKey<string[] | undefined>();
  return {
    command: commands.test,
    key,
    runner: command.runner,
    get facts() {
      return facts;
    },
    timeLimitMs,
    owns: (path) => roleOf(path) === 'test' || ownFiles.has(path),
    run,
    canNarrow: command.only !== undefined,
    mutantHost: command.mutantHost,
    lookForFlakes,
    testsThatNeed: (path, progress) => emptiedFiles(path, () => testsThatNeed(path, progress)),
  };
}

import type { Tree } from '../../repo/tree.ts';
import type { Runtime } from '../../sandbox/node-runtime.ts';
import type { TestCommand } from '../results/command.ts';

/** How a project is installed, built, tested and checked, as far as its base says. */
export interface DetectedCommands {
  prepare?: string;
  /** The step that the project's own test script runs before its runner. */
  build?: string;
  /** A build that the test script does not ask for. It is tried when the tests fail or load no source without it. */
  spareBuild?: string;
  /** The test runner alone, as it would be written in `sluice.yaml`. */
  test?: string;
  ci?: string;
}

/** Where runs find the programs that `prepare` needed and the machine lacks, such as pnpm. */
export const TOOLS_PATH = '/tools';

/** The home folder of `prepare`. It holds the owner's registry settings, and is discarded. */
export const HOME_PATH = '/home/sluice';

export type Variables = Record<string, string>;

/** What an install needs in order to reach the owner's registries. */
export interface RegistryAccess {
  env: Variables;
  /** Contents by path under `HOME_PATH`. */
  files: Record<string, string>;
  /** Credentials in those files. */
  secrets: string[];
}

export interface Installation {
  /** All that the result depends on in the tree, as JSON. */
  inputs: unknown;
  /** Shell commands that run before and after the `prepare` command. */
  before: string[];
  after: string[];
  env: Variables;
  access(ownerEnv: NodeJS.ProcessEnv): Promise<RegistryAccess>;
  /** What a failure's output suggests: variables for one more try, and what to tell the owner. */
  diagnose(output: string): { retryWith?: Variables; mend?: string };
}

export interface Toolchain {
  appliesTo(tree: Tree): boolean;
  detect(tree: Tree): Promise<DetectedCommands>;
  /** Sees through scripts to a known runner and asks it for a report; undefined when it finds none. */
  testCommand(command: string, tree: Tree): Promise<TestCommand | undefined>;
  /** The paths of the programs that a shell script starts with this language's interpreter. */
  programsIn(script: string): string[];
  /** The interpreter that runs are given, such as `Python 3.12.1`. Throws, with the mend, where there is none. */
  describeRuntime(): Promise<string>;
  /** What every run in the tree needs, `prepare` included. It does not throw: a stray file needs no interpreter. */
  runtime(tree: Tree): Promise<Runtime & { env: Variables }>;
  installation(command: string, tree: Tree): Promise<Installation>;
  /**
   * Variables that put the language's guard into every process of a test run, whatever the command. With `isConfined`
   * they also disable its process and network functions. A base whose own tests need those is run without it.
   */
  testGuard?(options: { isConfined: boolean }): Variables;
}

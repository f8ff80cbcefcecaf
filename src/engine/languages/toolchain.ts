import type { Tree } from '../../repo/tree.ts';
import type { TestCommand } from '../test-runners/test-runner.ts';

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

export interface Toolchain {
  appliesTo(tree: Tree): boolean;
  detect(tree: Tree): Promise<DetectedCommands>;
  /** Sees through scripts to a known runner and asks it for a report; undefined when it finds none. */
  testCommand(command: string, tree: Tree): Promise<TestCommand | undefined>;
}

import type { TaskTypeName } from '../../config/repo-config.ts';
import type { Change } from '../../repo/change.ts';
import { replacementChange, testsChange } from '../../repo/replacement.ts';
import type { Tree } from '../../repo/tree.ts';
import { CHALLENGE_TYPES } from './types.ts';

interface Answer {
  /** The file of the base that the answer is about. */
  path: string;
  content: Buffer;
  tests?: Buffer;
  testsPath(): Promise<string>;
}

export const candidateIsTests = (taskType: TaskTypeName): boolean =>
  taskType !== 'feature' && CHALLENGE_TYPES[taskType].tests === 'alone';

/** What an answer for one file would do to `tree`. */
export async function candidateChange(tree: Tree, taskType: TaskTypeName, answer: Answer): Promise<Change> {
  const { path, content, tests, testsPath } = answer;
  if (candidateIsTests(taskType)) return testsChange(tree, path, { path: await testsPath(), content });
  return replacementChange(tree, { path, content, tests: tests && { path: await testsPath(), content: tests } });
}

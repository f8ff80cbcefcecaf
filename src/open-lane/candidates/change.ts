import { candidateChange } from '../../engine/challenges/types.ts';
import type { Change } from '../../repo/change.ts';
import type { Tree } from '../../repo/tree.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import type { Challenge } from '../../store/tables/challenges.ts';

/** What a candidate would do to `tree`. */
export function changeOf(
  tree: Tree,
  { path, task_type, tests_path }: Pick<Challenge, 'path' | 'task_type' | 'tests_path'>,
  { content, tests }: Pick<Candidate, 'content' | 'tests'>,
): Promise<Change> {
  return candidateChange(tree, task_type, {
    path,
    content,
    tests: tests ?? undefined,
    testsPath: async () => tests_path,
  });
}

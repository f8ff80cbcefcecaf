import type { Change } from '../../repo/change.ts';
import { replacementChange } from '../../repo/replacement.ts';
import type { Tree } from '../../repo/tree.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import type { Challenge } from '../../store/tables/challenges.ts';

/** What a candidate would do to `tree`. */
export function changeOf(
  tree: Tree,
  { path, tests_path }: Pick<Challenge, 'path' | 'tests_path'>,
  { content, tests }: Pick<Candidate, 'content' | 'tests'>,
): Promise<Change> {
  return replacementChange(tree, { path, content, tests: tests ? { path: tests_path, content: tests } : undefined });
}

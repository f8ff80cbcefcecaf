import pLimit from 'p-limit';
import type { Base } from '../engine/base/base.ts';
import type { Progress } from '../engine/progress.ts';
import { type Qualification, qualifyFile } from '../engine/qualify.ts';

export type FileStanding = { path: string } & (Qualification | { status: 'untried' });

/** Tries each file, which costs a test run. Those not begun within `budgetMs` are `untried`. */
export function qualifyFiles(
  base: Base,
  files: readonly { path: string; test?: string }[],
  { progress, budgetMs = Number.POSITIVE_INFINITY }: { progress: Progress; budgetMs?: number },
): Promise<FileStanding[]> {
  let deadline = performance.now() + budgetMs;
  return pLimit(base.settings.CONTRIB_RUN_BUDGET).map(files, async ({ path, test }, index): Promise<FileStanding> => {
    if (performance.now() >= deadline) return { path, status: 'untried' };
    progress({ type: 'step', text: `Trying file ${index + 1} of ${files.length}: ${path}` });
    try {
      return { path, ...(await qualifyFile(base, path, { testCommand: test })) };
    } catch (error) {
      // The caller is about to hear of the failure, so the rest need not run.
      deadline = 0;
      throw error;
    }
  });
}

/** "it reads the environment (line 4)" */
export const reasonOf = ({ reason, line }: { reason: string; line?: number }): string =>
  line ? `${reason} (line ${line})` : reason;

import pLimit from 'p-limit';
import type { OpenLaneTaskType } from '../config/repo-config.ts';
import type { Base } from '../engine/base.ts';
import { qualifyFile } from '../engine/challenges/qualify.ts';
import type { Withheld } from '../engine/challenges/refusal.ts';
import type { Progress } from '../engine/progress.ts';
import type { AllowedFile } from '../repo/allowlist.ts';

/** `tasks` are the types that it qualifies for, or has yet to be tried for. */
export type FileStanding = { path: string } & (
  | { status: 'qualified'; tasks: OpenLaneTaskType[]; tests: string[] }
  | { status: 'untried'; tasks: OpenLaneTaskType[] }
  | Withheld
);

/** A file that qualifies for none of its types is withheld for the first one's reason. */
async function qualifyForEach(base: Base, { path, tasks, test }: AllowedFile): Promise<FileStanding> {
  const fitting: OpenLaneTaskType[] = [];
  let tests: string[] = [];
  let refusal: Withheld | undefined;
  for (const taskType of tasks) {
    const qualification = await qualifyFile(base, path, { taskType, testCommand: test });
    if (qualification.status === 'withheld') refusal ??= qualification;
    else {
      fitting.push(taskType);
      if (qualification.tests.length > 0) tests = qualification.tests;
    }
  }
  return refusal && fitting.length === 0 ? { path, ...refusal } : { path, status: 'qualified', tasks: fitting, tests };
}

/** Tries each file, which costs a test run. Those not begun within `budgetMs` are `untried`. */
export function qualifyFiles(
  base: Base,
  files: readonly AllowedFile[],
  { progress, budgetMs = Number.POSITIVE_INFINITY }: { progress: Progress; budgetMs?: number },
): Promise<FileStanding[]> {
  let deadline = performance.now() + budgetMs;
  return pLimit(base.settings.CONTRIB_RUN_BUDGET).map(files, async (file, index): Promise<FileStanding> => {
    const { path, tasks } = file;
    if (performance.now() >= deadline) return { path, status: 'untried', tasks };
    progress({ type: 'step', text: `Trying file ${index + 1} of ${files.length}: ${path}` });
    try {
      return await qualifyForEach(base, file);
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

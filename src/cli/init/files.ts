import { OPEN_LANE_TASK_TYPES } from '../../config/repo-config.ts';
import type { Base } from '../../engine/base/base.ts';
import { CHALLENGE_TYPES } from '../../engine/challenge-types.ts';
import type { Progress } from '../../engine/progress.ts';
import { roleOf } from '../../engine/roles.ts';
import type { AllowedFile } from '../../repo/allowlist.ts';
import { deniedBecause } from '../../repo/denylist.ts';
import { type FileStanding, qualifyFiles } from '../qualify-files.ts';
import { patternFor } from './config-text.ts';

const BUDGET_MS = 60_000;

/** Keeps sluice.yaml well under its size limit. */
const MAX_PROPOSED = 1000;

/** Where each source file of the base stands, by path. Only those that the tests load cost a run. */
export async function surveyFiles(base: Base, progress: Progress, budgetMs = BUDGET_MS): Promise<FileStanding[]> {
  const loaded = new Set((await base.suite({ progress })).facts.loaded);
  const toTry: AllowedFile[] = [];
  const leftOut: FileStanding[] = [];
  for (const path of [...base.tree.entries.keys()].filter((each) => roleOf(each) === 'source')) {
    const denied = deniedBecause(path, base.config);
    const reason =
      (denied && `it is on the denylist (${denied})`) ||
      (!loaded.has(path) && 'no test loads it') ||
      (!patternFor(path) && 'its name cannot be written in sluice.yaml') ||
      (toTry.length >= MAX_PROPOSED && `init proposes ${MAX_PROPOSED} files at most; a glob can name more`);
    if (reason) leftOut.push({ path, status: 'withheld', reason });
    else toTry.push({ path, tasks: OPEN_LANE_TASK_TYPES.filter((type) => !CHALLENGE_TYPES[type].misfit(path, base)) });
  }
  return [...(await qualifyFiles(base, toTry, { progress, budgetMs })), ...leftOut];
}

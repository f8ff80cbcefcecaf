import { TASK_TYPE_NAMES, type TaskTypeName } from '../../config/repo-config.ts';
import { candidateChange, candidateIsTests } from '../../engine/challenges/types.ts';
import { createEngine } from '../../engine/engine.ts';
import { deadlineAt, type Progress } from '../../engine/progress.ts';
import type { Report, Verdict } from '../../engine/report.ts';
import { testsPathFor } from '../../engine/tests/paths.ts';
import { findBase } from '../../repo/base-branch.ts';
import { dataDirOf } from '../../repo/repository.ts';
import { changeSince, onlyStaged } from '../../repo/work-tree-change.ts';
import { SluiceError } from '../../support/errors.ts';
import { someOf } from '../../support/text.ts';
import { withGivenCommands } from '../base-options.ts';
import type { CheckOptions } from '../commands/check.ts';
import { openContext } from '../context.ts';
import { withProgress } from '../progress.ts';
import { formatOf, printReport, taskTypeOf } from './print.ts';
import { pathInBase, readReplacement } from './replacement.ts';

const EXIT_CODES: Record<Verdict, number> = { passed: 0, rejected: 1, error: 2, inconclusive: 3 };

function chosenTaskType(options: CheckOptions): TaskTypeName {
  const taskType = taskTypeOf(options);
  if (options.task === undefined || options.task === taskType) return taskType;
  throw new SluiceError(`There is no task type "${options.task}".`, {
    mend: `Give --task one of: ${TASK_TYPE_NAMES.join(', ')}.`,
  });
}

async function judge(options: CheckOptions, progress: Progress): Promise<Report> {
  const { seed, fresh } = options;
  const taskType = chosenTaskType(options);
  if (options.tests !== undefined && candidateIsTests(taskType)) {
    throw new SluiceError(`With --task ${taskType}, the candidate is the test file.`, {
      mend: 'Give it with --candidate, and leave out --tests.',
    });
  }
  const replacement = await readReplacement(options);
  const { repo, settings } = await openContext(options);
  const branch = withGivenCommands(await findBase(repo, { base: options.base, configFile: options.config }), options);
  // The clock of `performance.now()` began with this process.
  const deadline = options.deadline === undefined ? undefined : deadlineAt(options.deadline * 1000);
  const engine = createEngine({ repo, settings, deadline });

  if (replacement) {
    const base = await engine.base(branch, { fresh });
    const path = pathInBase(replacement.file, repo, base.tree);
    const testsPath = () => testsPathFor(base, path, 'candidate');
    const change = await candidateChange(base.tree, taskType, { ...replacement, path, testsPath });
    const { report } = await engine.check({ base, change, taskType, subject: path, seed, progress });
    return wordNoChange(report, `The candidate is the same as ${path} on ${branch.name}, line endings aside.`);
  }
  const change = await changeSince(repo, branch, { exclude: [dataDirOf(repo, settings)] });
  const unjudged = await onlyStaged(repo, change);
  const notes = [
    ...branch.notes,
    ...(unjudged.length > 0 ? [`Staged, but undone in the work tree, and so not judged: ${someOf(unjudged)}.`] : []),
  ];
  const base = await engine.base({ ...branch, notes, commit: change.baseCommit }, { fresh });
  const { report } = await engine.check({
    base,
    change,
    taskType: options.task ? taskType : undefined,
    seed,
    progress,
  });
  const advice = 'Edit a file, or name an earlier base: --base HEAD~1 checks the last commit.';
  return wordNoChange(report, `Nothing here differs from ${branch.name}. ${advice}`);
}

const wordNoChange = (report: Report, summary: string): Report =>
  report.reject_code === 'no_change' ? { ...report, summary } : report;

export async function runCheck(options: CheckOptions): Promise<void> {
  if (options.json && options.format && options.format !== 'json') {
    throw new SluiceError(`--json and --format ${options.format} ask for different things.`, { mend: 'Give one.' });
  }
  const report = await withProgress((progress) => judge(options, progress));
  const allowed = report.verdict === 'inconclusive' && options.allowInconclusive;
  process.exitCode = allowed ? 0 : EXIT_CODES[report.verdict];
  printReport(report, formatOf(options));
}

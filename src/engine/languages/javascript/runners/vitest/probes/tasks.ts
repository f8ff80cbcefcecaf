import type { CaseLine } from '../../../../../results/case-lines.ts';
import { withFailure } from '../../../probes/host/report.ts';

/** A file, a suite or a test. */
export interface Task {
  name: string;
  mode: string;
  filepath?: string;
  suite?: Task;
  tasks?: Task[];
  result?: { state: string; errors?: { stack?: string; message?: string }[] };
}

export interface Worker {
  config: object;
  filepath?: string;
  current?: Task;
}

export const workerOf = (global: object): Worker | undefined => Reflect.get(global, '__vitest_worker__');

export const titlesOf = (task: Task | undefined): string[] =>
  !task || task.filepath ? [] : [...titlesOf(task.suite), task.name];

const errorOf = (task: Task): string | undefined =>
  task.result?.errors?.map(({ stack, message }) => stack || message)[0] ?? task.tasks?.map(errorOf).find(Boolean);

export function casesOf(whole: Task): CaseLine[] {
  const file = whole.filepath ?? '';
  function casesIn(task: Task, titles: string[]): CaseLine[] {
    if (task.tasks) return task.tasks.flatMap((each) => casesIn(each, [...titles, each.name]));
    const status = task.result?.state === 'pass' ? 'passed' : task.result?.state === 'fail' ? 'failed' : 'skipped';
    return [{ titles, file, status, error: errorOf(task) }];
  }
  return withFailure(casesIn(whole, []), file, whole.result?.state === 'fail' ? (errorOf(whole) ?? '') : undefined);
}

import { oneLine, plural } from '../../support/text.ts';
import type { TaskSummary } from '../../task-lane/view.ts';
import { promotionStanding } from '../decisions/wording.ts';
import { mendLines, paragraph } from '../layout.ts';
import type { Look } from '../output.ts';

export function headingLines({ id, title }: TaskSummary, look: Look): string[] {
  return [`${look.bold(oneLine(title))}  ${look.dim(id)}`];
}

/** "on sluice/task_…, after 2 corrections and 18,234 tokens" */
export function costOf({ branch, corrections, tokens }: TaskSummary): string {
  const spent = tokens > 0 ? `, after ${plural(corrections, 'correction')} and ${plural(tokens, 'token')}` : '';
  return `on ${branch}${spent}`;
}

/** Where it stands, in a few words. */
export function taskStanding(task: TaskSummary, look: Look): string {
  const { status, task_status, activity, blocked } = task;
  if (task_status === 'declined') return task_status;
  if (task_status === 'awaiting_user') return promotionStanding(task, look) ?? look.green(status);
  if (blocked && !activity) return look.red(`blocked in ${blocked.state}, origin ${blocked.origin}`);
  return look.yellow(`${status}, ${activity}`);
}

export function queueLines(task: TaskSummary, look: Look): string[] {
  const note = task.reason ?? task.blocked?.reason;
  return [
    `  ${look.bold(task.id)}  ${taskStanding(task, look)}`,
    ...paragraph(task.title, look, 4),
    ...(note ? paragraph(oneLine(note, 400), look, 4).map(look.dim) : []),
  ];
}

/** Where a task stands, and what to type next. */
export function endingLines(task: TaskSummary, sluice: string, look: Look): string[] {
  const { id, status, activity, blocked } = task;
  const mayResume = activity === 'interrupted' || (blocked && !activity && blocked.origin !== 'code');
  return [
    `${look.bold(taskStanding(task, look))}  ${look.dim(costOf(task))}`,
    ...(blocked ? paragraph(blocked.reason, look) : []),
    ...(status === 'awaiting_user'
      ? mendLines(`Read it, then approve or decline it: ${sluice} show ${id}`, look, 0)
      : []),
    ...(mayResume ? mendLines(`To go on from there: ${sluice} run --resume ${id}`, look, 0) : []),
    ...(mayResume ? mendLines(`To give it up: ${sluice} decline ${id}`, look, 0) : []),
  ];
}

import { oneLine, plural } from '../../support/text.ts';
import type { TaskSummary } from '../../task-lane/view.ts';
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

/** Where a task stands in its lane, and what to type next. */
export function endingLines(task: TaskSummary, sluice: string, look: Look): string[] {
  const { id, status, task_status, activity, blocked } = task;
  const line = (word: string) => `${look.bold(word)}  ${look.dim(costOf(task))}`;
  const next = (text: string) => mendLines(text, look, 0);
  if (task_status === 'awaiting_user') {
    const command = status === 'awaiting_user' ? 'Read it, then approve or decline it' : `It is now ${status}`;
    return [line(look.green('awaiting_user')), ...next(`${command}: ${sluice} show ${id}`)];
  }
  if (activity === 'running' || activity === 'queued') return [line(`${status}, ${activity}`)];
  const resume = next(`To go on from there: ${sluice} run --resume ${id}`);
  if (!blocked) return [line(look.yellow(`${status}, interrupted`)), ...resume];
  return [
    line(look.red(`blocked in ${blocked.state}, origin ${blocked.origin}`)),
    ...paragraph(blocked.reason, look),
    ...(blocked.origin === 'code' ? [] : resume),
  ];
}

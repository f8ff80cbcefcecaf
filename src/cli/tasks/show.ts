import { numbered } from '../../task-lane/agents/wording.ts';
import type { TaskDetails } from '../../task-lane/view.ts';
import { diffLines, explanationLines, partsIn } from '../decisions/parts.ts';
import { stageCommands, stageLines } from '../decisions/stages.ts';
import { mendLines, paragraph, sections } from '../layout.ts';
import type { Look } from '../output.ts';
import { renderReport } from '../report/text.ts';
import { entryLines } from './timeline.ts';
import { costOf, endingLines, headingLines, taskStanding } from './wording.ts';

export function taskText(task: TaskDetails & { diff: string }, sluice: string, look: Look): string {
  const { description, rules, summary, timeline, diff, report, verification, reason } = task;
  const part = partsIn(look);
  const hasPassed = task.task_status === 'awaiting_user';
  const story = [description, numbered(rules)].filter(Boolean).join('\n\n');
  // The last report has the gates in full.
  const happenings = timeline.filter(({ type }) => type !== 'gate').flatMap((entry) => entryLines(entry, look));
  return sections(
    [
      ...headingLines(task, look),
      ...(hasPassed ? [`${taskStanding(task, look)}  ${look.dim(costOf(task))}`] : []),
      ...(reason ? paragraph(reason, look) : []),
      ...stageLines(task, look),
    ],
    part('The task', explanationLines(story, look)),
    part('What Dev says', explanationLines(summary, look)),
    happenings.slice(1),
    part('Diff', diffLines(diff, look)),
    part("QA's gates, when they last ran", report ? [renderReport(report, look, { score: false })] : []),
    part('When it was approved', verification ? [renderReport(verification, look, { score: false })] : []),
    hasPassed
      ? nextCommands(task, sluice).flatMap((command) => mendLines(command, look, 0))
      : endingLines(task, sluice, look),
  );
}

function nextCommands(task: TaskDetails, sluice: string): string[] {
  const { id, status } = task;
  if (status === 'promoted') return [`${sluice} rollback ${id}`];
  if (status === 'declined' || status === 'rolled_back') return [];
  return stageCommands(task, id, sluice) ?? [`${sluice} approve ${id}`, `${sluice} decline ${id}`];
}

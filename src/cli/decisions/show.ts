import { releaseOf } from '../../app/promotions.ts';
import { readEntry } from '../../open-lane/decisions/entry.ts';
import { type Details, detailsOf } from '../../open-lane/decisions/view.ts';
import { INCUMBENT } from '../../open-lane/tournament/match.ts';
import { recentDecisions } from '../../release/decisions/record.ts';
import { recordAudit } from '../../store/audit.ts';
import { findSubjectId, isTaskId } from '../../store/find-id.ts';
import { oneLine } from '../../support/text.ts';
import { taskDetails, taskDiff } from '../../task-lane/view.ts';
import { administer } from '../administer.ts';
import type { CommonOptions } from '../command.ts';
import { sluiceHere } from '../invocation.ts';
import { mendLines, paragraph, sections } from '../layout.ts';
import { type Look, printResult } from '../output.ts';
import { renderReport } from '../report/text.ts';
import { taskText } from '../tasks/show.ts';
import { diffLines, explanationLines, partsIn } from './parts.ts';
import { decisionLines, stageLines } from './stages.ts';
import { nextCommands, standing, whatItIs } from './wording.ts';

export async function runShow(id: string, options: CommonOptions): Promise<void> {
  const entry = await administer(options, async (app, actor) => {
    const { store } = app;
    const subject = await findSubjectId(store, id);
    await store.transaction((trx) => recordAudit(trx, { actor, action: 'show', subject }));
    const decisions = await recentDecisions(store, { subject });
    if (!isTaskId(subject)) return { ...detailsOf(await readEntry(store, subject)), decisions };
    return { ...(await taskDetails(store, subject)), diff: await taskDiff(releaseOf(app), subject), decisions };
  });
  const sluice = sluiceHere(options);
  printResult(options, entry, (look) =>
    sections(
      ['timeline' in entry ? taskText(entry, sluice, look) : showText(entry, sluice, look)],
      decisionLines(entry.decisions, look),
    ),
  );
}

function showText(entry: Details, sluice: string, look: Look): string {
  const { explanation, diff, report, verification, reason, purged_at } = entry;
  const part = partsIn(look);
  return sections(
    [
      `${look.bold(entry.candidate_id)}  ${standing(entry, look)}`,
      ...paragraph(whatItIs(entry), look),
      look.dim([`sent ${entry.submitted_at}`, entry.challenge_id, entry.promotion_id].filter(Boolean).join(' · ')),
      ...(reason ? paragraph(reason, look) : []),
      ...(purged_at ? paragraph(`Its contents and the gates' evidence were purged at ${purged_at}.`, look) : []),
      ...stageLines(entry, look),
    ],
    part("Its author's explanation", explanationLines(explanation, look)),
    part('Diff', diffLines(diff, look)),
    part(
      'When it was submitted',
      report
        ? purged_at
          ? paragraph(`${report.verdict}: ${oneLine(report.summary)}`, look, 2)
          : [renderReport(report, look)]
        : [],
    ),
    part('Reviews', reviewLines(entry, look)),
    part('When it was approved', verification ? [renderReport(verification, look, { score: false })] : []),
    nextCommands(entry, sluice).flatMap((command) => mendLines(command, look, 0)),
  );
}

function reviewLines({ reviews, review_means }: Details, look: Look): string[] {
  if (!review_means) return [];
  const means = Object.entries(review_means).map(([name, mean]) => `${name.replace('_', ' ')} ${mean}`);
  return [
    ...paragraph(`Means, out of 10: ${means.join(', ')}`, look, 2),
    ...reviews.flatMap(({ result, against, reviewer, score, regression_risk, reason }) => [
      `  ${result} against ${against === INCUMBENT ? 'the incumbent' : against}  ${look.dim(`${reviewer} · score ${score} · ${regression_risk} risk`)}`,
      ...explanationLines(reason, look),
    ]),
  ];
}

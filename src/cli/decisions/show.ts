import { readEntry } from '../../open-lane/decisions/entry.ts';
import { type Details, detailsOf } from '../../open-lane/decisions/view.ts';
import { INCUMBENT } from '../../open-lane/tournament/match.ts';
import { recordAudit } from '../../store/audit.ts';
import { findSubjectId } from '../../store/find-id.ts';
import { printable } from '../../support/text.ts';
import { administer } from '../administer.ts';
import type { CommonOptions } from '../command.ts';
import { mendLines, paragraph, sections, wrap } from '../layout.ts';
import { type Look, printResult } from '../output.ts';
import { renderReport } from '../report/text.ts';
import { stageLines } from './stages.ts';
import { nextCommands, sluiceHere, standing, whatItIs } from './wording.ts';

export async function runShow(id: string, options: CommonOptions): Promise<void> {
  const entry = await administer(options, async ({ store }, actor) => {
    const subject = await findSubjectId(store, id);
    await store.transaction((trx) => recordAudit(trx, { actor, action: 'show', subject }));
    return detailsOf(await readEntry(store, subject));
  });
  printResult(options, entry, (look) => showText(entry, sluiceHere(options), look));
}

function showText(entry: Details, sluice: string, look: Look): string {
  const { explanation, diff, report, verification, reason } = entry;
  const part = (heading: string, lines: string[]) => (lines.length > 0 ? [look.bold(heading), ...lines] : []);
  return sections(
    [
      `${look.bold(entry.candidate_id)}  ${standing(entry, look)}`,
      ...paragraph(whatItIs(entry), look),
      look.dim([`sent ${entry.submitted_at}`, entry.challenge_id, entry.promotion_id].filter(Boolean).join(' · ')),
      ...(reason ? paragraph(reason, look) : []),
      ...stageLines(entry, look),
    ],
    part("Its author's explanation", explanation?.trim() ? explanationLines(explanation, look) : []),
    part('Diff', diff ? diffLines(diff, look) : []),
    part('When it was submitted', report ? [renderReport(report, look)] : []),
    part('Reviews', reviewLines(entry, look)),
    part('When it was approved', verification ? [renderReport(verification, look, { score: false })] : []),
    nextCommands(entry, sluice).flatMap((command) => mendLines(command, look, 0)),
  );
}

/** Behind a bar, so that an agent's words cannot pass for Sluice's. */
function explanationLines(explanation: string, look: Look): string[] {
  const lines = explanation.trim().split(/\r?\n/);
  return lines.flatMap((line) => wrap(line, look, 4)).map((line) => `  ${look.dim('│')} ${line}`.trimEnd());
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

/** Nothing is cut: what is approved must be what was seen. */
function diffLines(diff: string, look: Look): string[] {
  const paints: Record<string, (text: string) => string> = { '+': look.green, '-': look.red, '@': look.cyan };
  const lines = printable(diff).trimEnd().split('\n');
  return lines.map((line) => `  ${paints[line.charAt(0)]?.(line) ?? line}`);
}

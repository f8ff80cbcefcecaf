import { readQueue } from '../../open-lane/decisions/queue.ts';
import { type Summary, summaryOf } from '../../open-lane/decisions/view.ts';
import { listAlerts } from '../../release/alerts.ts';
import { recordAudit } from '../../store/audit.ts';
import { oneLine, plural } from '../../support/text.ts';
import { administer } from '../administer.ts';
import type { CommonOptions } from '../command.ts';
import { mendLines, paragraph, sections } from '../layout.ts';
import { type Look, printResult } from '../output.ts';
import { againstBaseline } from '../report/score.ts';
import { alertLines } from './stages.ts';
import { sluiceHere, standing, whatItIs } from './wording.ts';

export async function runQueue(options: CommonOptions): Promise<void> {
  const { entries, unjudged, alerts } = await administer(options, async ({ store }, actor) => {
    await store.transaction((trx) => recordAudit(trx, { actor, action: 'queue', subject: 'queue' }));
    return { ...(await readQueue(store)), alerts: await listAlerts(store, { open: true }) };
  });
  const waiting = entries.map(summaryOf);
  printResult(options, { waiting, unjudged, alerts }, (look) =>
    sections(...alerts.map((alert) => alertLines(alert, look)), [
      queueText(waiting, unjudged, sluiceHere(options), look),
    ]),
  );
}

function queueText(waiting: Summary[], unjudged: number, sluice: string, look: Look): string {
  const inGates = `${plural(unjudged, 'candidate has', 'candidates have')} yet to be judged, which needs \`sluice serve\` with the runner on.`;
  const [first] = waiting;
  if (!first) {
    const hint = unjudged > 0 ? inGates : 'Agents send candidates to `sluice serve`, and those that pass appear here.';
    return ['Nothing waits for you.', ...paragraph(hint, look).map(look.dim)].join('\n');
  }
  return sections(
    [look.bold(`${plural(waiting.length, 'candidate waits', 'candidates wait')} for you`)],
    ...waiting.map((entry) => entryLines(entry, look)),
    unjudged > 0 ? paragraph(inGates, look).map(look.dim) : [],
    mendLines(`Read one, then approve or decline it: ${sluice} show ${first.candidate_id}`, look, 0),
  );
}

function entryLines(entry: Summary, look: Look): string[] {
  const note = entry.reason ?? (entry.verdict === 'inconclusive' ? `Look at: ${entry.summary}` : undefined);
  const { score: total, baseline } = entry;
  const score =
    total === null || baseline === null ? '' : `  ${look.dim(`score ${againstBaseline({ total, baseline })}`)}`;
  return [
    `  ${look.bold(entry.candidate_id)}  ${standing(entry, look)}${score}`,
    ...paragraph(whatItIs(entry), look, 4),
    ...(entry.headline ? paragraph(`“${entry.headline}”`, look, 4).map(look.dim) : []),
    ...(note ? paragraph(oneLine(note, 400), look, 4).map(look.dim) : []),
  ];
}

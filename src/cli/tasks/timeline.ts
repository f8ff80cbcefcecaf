import { oneLine } from '../../support/text.ts';
import { placeOf } from '../../task-lane/agents/wording.ts';
import { isWorking, ROLE_NAMES } from '../../task-lane/states.ts';
import type { TimelineEntry } from '../../task-lane/timeline.ts';
import type { Item, Verdict } from '../../task-lane/verdict.ts';
import { hang, paragraph, quoted, wrap } from '../layout.ts';
import type { Look } from '../output.ts';
import { mark } from '../report/gate-line.ts';

const MAX_ITEMS = 10;
const DETAIL_LINES = 6;

const AT_WORK = { in_progress: ROLE_NAMES.dev, awaiting_qa: ROLE_NAMES.qa, awaiting_secops: ROLE_NAMES.secops };

function itemLines(item: Item, look: Look, mayWaive: boolean): string[] {
  const sign = mark(item.blocking ? 'failed' : 'inconclusive', look);
  return [
    ...hang(`    ${sign} `, 6, wrap(`${placeOf(item)}${item.message}`, look, 6)),
    ...quoted(item.detail, look, 6, DETAIL_LINES),
    ...(mayWaive && item.fingerprint ? [look.dim(`      fingerprint ${oneLine(item.fingerprint)}`)] : []),
  ];
}

export function verdictLines(
  { gate, verdict, commit, summary, items, coverage_matrix }: Verdict,
  look: Look,
): string[] {
  const paint = verdict === 'approved' ? look.green : look.red;
  const rows = verdict === 'approved' ? (coverage_matrix ?? []) : [];
  const rest = items.length - MAX_ITEMS;
  return [
    `  ${look.bold(paint(`${ROLE_NAMES[gate]} ${verdict}`))}  ${look.dim(commit.slice(0, 7))}`,
    ...(items[0]?.message === summary ? [] : paragraph(summary, look, 4)),
    ...rows.flatMap(({ rule, tests }) => paragraph(`rule ${rule}: ${tests.join('; ')}`, look, 4).map(look.dim)),
    ...items.slice(0, MAX_ITEMS).flatMap((item) => itemLines(item, look, gate === 'secops')),
    ...(rest > 0 ? [look.dim(`    and ${rest} more, which --json lists`)] : []),
  ];
}

/** The states in which a task ends have no lines here: whoever prints a timeline says more about them. */
export function entryLines(entry: TimelineEntry, look: Look): string[] {
  const brief = (text: string, used: number) => oneLine(text, Math.max(20, Math.min(look.width - used, 200)));
  switch (entry.type) {
    case 'state': {
      const { status, corrections } = entry;
      if (!isWorking(status)) return [];
      const correction = status === 'in_progress' && corrections > 0 ? `, correction ${corrections}` : '';
      return ['', `${look.bold(AT_WORK[status])}  ${look.dim(status + correction)}`];
    }
    case 'tool': {
      const { tool, subject, failed, result } = entry;
      const call = `  ${failed ? look.yellow('!') : look.dim('·')} ${tool} ${look.dim(brief(subject, tool.length + 5))}`;
      return [call.trimEnd(), ...(result && result !== 'exit code 0' ? [look.dim(`    ${brief(result, 4)}`)] : [])];
    }
    case 'gate':
      return [`  ${mark(entry.status, look)} ${entry.gate} ${look.dim(brief(entry.summary, entry.gate.length + 5))}`];
    case 'verdict':
      return verdictLines(entry.verdict, look);
    case 'note':
      return paragraph(entry.text, look, 2).map(look.dim);
  }
}

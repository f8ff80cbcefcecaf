import type { GateStatus, Report, Verdict } from '../../engine/report.ts';
import { oneLine, plural, printable } from '../../support/text.ts';
import { duration, hang, mendLines, paragraph, quoted, sections, wrap } from '../layout.ts';
import type { Look } from '../output.ts';
import { gateLines, MARKS, mark } from './gate-line.ts';
import { type Listing, listingsOf } from './listings.ts';
import { scoreLines } from './score.ts';
import { decides, findingsOf, type GateFinding, headline, notesOf, placeOf, subject } from './wording.ts';

const FINDINGS_SHOWN = 10;
const LISTED_SHOWN = 20;
const ASIDES_SHOWN = 5;
/** After this many findings, the output of a run is left to --json. */
const DETAILS_SHOWN = 3;

const STATUS_OF: Record<Verdict, GateStatus> = {
  passed: 'passed',
  rejected: 'failed',
  inconclusive: 'inconclusive',
  error: 'error',
};

function verdictLines(report: Report, look: Look): string[] {
  const word = look.bold(look[MARKS[STATUS_OF[report.verdict]].colour](headline(report)));
  const facts = [...subject(report), duration(report.duration_ms)].join(' · ');
  const findingsSayIt = !report.error && findingsOf(report).some(decides);
  return [
    `${word}  ${look.dim(facts)}`,
    ...(findingsSayIt ? [] : paragraph(oneLine(report.error?.message ?? report.summary, 1000), look)),
    ...quoted(report.error?.detail, look, 2),
    ...mendLines(report.error?.mend, look, 2),
  ];
}

function excerptLines({ excerpt, line }: GateFinding, look: Look): string[] {
  if (!excerpt?.trim()) return [];
  const gutter = `    ${line ?? ''} │ `;
  const code = printable(excerpt.trim()).replace(/[\t\n]/g, ' ');
  const room = Math.min(look.width, 200) - gutter.length;
  return [look.dim(gutter) + (code.length > room ? `${code.slice(0, room - 1)}…` : code)];
}

function findingLines(finding: GateFinding, index: number, look: Look): string[] {
  const sign = mark(finding.effect === 'reject' ? 'failed' : 'inconclusive', look);
  const place = oneLine(placeOf(finding) ?? finding.gate, 300);
  return [
    `  ${sign} ${look.bold(place)}  ${look.dim(finding.fingerprint)}`,
    ...paragraph(oneLine(finding.message, 600), look, 4),
    ...excerptLines(finding, look),
    ...(index < DETAILS_SHOWN ? quoted(finding.detail, look, 4, 12) : []),
    ...mendLines(finding.mend, look, 4),
  ];
}

const more = (count: number, look: Look): string[] =>
  count > 0 ? [look.dim(`  … and ${plural(count, 'more finding')}; --json has them all.`)] : [];

const bullet = (text: string, look: Look): string[] => hang('  · ', 4, wrap(text, look, 4)).map(look.dim);

function listingLines({ heading, findings }: Listing, look: Look): string[] {
  const lines = findings.slice(0, LISTED_SHOWN).flatMap((finding) => {
    const place = finding.function && placeOf(finding);
    const label = place ? [`  ${oneLine(finding.function ?? '', 100)}  ${look.dim(oneLine(place, 300))}`] : [];
    return [...label, ...paragraph(oneLine(finding.message, 700), look, place ? 4 : 2)];
  });
  return [look.bold(heading), ...lines, ...more(findings.length - LISTED_SHOWN, look)];
}

function asideLines(findings: GateFinding[], look: Look): string[] {
  const lines = findings.slice(0, ASIDES_SHOWN).flatMap((finding) => {
    const words = [finding.effect === 'waived' && 'Waived', placeOf(finding), finding.message];
    return bullet(oneLine(words.filter(Boolean).join(': '), 400), look);
  });
  return [...lines, ...more(findings.length - ASIDES_SHOWN, look)];
}

/** The gates, the verdict, what decided it, what is listed, the score, then notes. `gates: false` when progress has just shown them. */
export function renderReport(report: Report, look: Look, { gates = true, score = true } = {}): string {
  const deciding = findingsOf(report).filter(decides);
  const shown = deciding.slice(0, FINDINGS_SHOWN).map((finding, index, all) => {
    // Ten failing tests share one mend: it is said after the last of them.
    return finding.mend === all[index + 1]?.mend ? { ...finding, mend: undefined } : finding;
  });
  const { listings, asides } = listingsOf(report);
  return sections(
    gates ? report.gates.flatMap((result) => gateLines(result, look)) : [],
    verdictLines(report, look),
    ...shown.map((finding, index) => findingLines(finding, index, look)),
    more(deciding.length - shown.length, look),
    ...listings.map((listing) => listingLines(listing, look)),
    score ? scoreLines(report.score, look) : [],
    [...asideLines(asides, look), ...notesOf(report).flatMap((note) => bullet(note, look))],
  );
}

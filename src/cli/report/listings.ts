import type { Report } from '../../engine/report.ts';
import { decides, findingsOf, type GateFinding } from './wording.ts';

export interface Listing {
  heading: string;
  findings: GateFinding[];
}

/** What a maintainer wants to know about any change, even where it decides nothing. */
const TOPICS: [heading: string, isAbout: (finding: GateFinding) => boolean][] = [
  ['Behaviour that changed', ({ gate, rule }) => gate === 'behaviour' && rule === 'differs'],
  ['Code that nothing ran', ({ gate, rule }) => gate === 'behaviour' && ['unreached', 'not_called'].includes(rule)],
  ['New tests', ({ gate, rule }) => gate === 'candidate_tests' && rule.endsWith('_without_change')],
];

/** The findings that decide nothing: those that have a heading, and the rest, which are said quietly. */
export function listingsOf(report: Report): { listings: Listing[]; asides: GateFinding[] } {
  const undecisive = findingsOf(report).filter((finding) => !decides(finding));
  const listings = TOPICS.map(([heading, isAbout]) => ({
    heading,
    findings: undecisive.filter((finding) => finding.effect === 'list' && isAbout(finding)),
  })).filter(({ findings }) => findings.length > 0);
  const listed = new Set(listings.flatMap(({ findings }) => findings));
  return { listings, asides: undecisive.filter((finding) => !listed.has(finding)) };
}

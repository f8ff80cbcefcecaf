import { writeFileSync } from 'node:fs';
import type { CaseLine } from '../../../../results/case-lines.ts';

const KEPT_CHARACTERS = 4000;

// Taken before any test loads, since suites stub these.
const [write, { stringify }, { SLUICE_REPORT = '' }] = [writeFileSync, JSON, process.env];

export function writeReport(cases: readonly CaseLine[]): void {
  const lines = cases.map((line) => ({ ...line, error: line.error?.slice(0, KEPT_CHARACTERS) }));
  write(SLUICE_REPORT, [...lines, 'end'].map((line) => stringify(line)).join('\n'));
}

/** A file that has failed outside its tests is a failed case of its own. */
export const withFailure = (cases: CaseLine[], file: string, error: string | undefined): CaseLine[] =>
  error === undefined || cases.some(({ status }) => status === 'failed')
    ? cases
    : [...cases, { titles: [], file, status: 'failed', error }];

import { z } from 'zod';
import type { Narrowing, TestCase, TestReport } from './command.ts';
import { explain, nameFrom, readReport, treePathOf } from './failure.ts';

export const caseLine = z.object({
  /** Empty for a whole file. */
  titles: z.array(z.string()),
  file: z.string().optional(),
  status: z.enum(['passed', 'failed', 'skipped']),
  error: z.string().optional(),
});

/** What Sluice's own reporters write: one of these a line, and then the line `"end"`. */
export type CaseLine = z.output<typeof caseLine>;

export function readCaseLines(format: string, report: string): TestReport {
  return readReport(format, report, (text) => {
    const lines = text.trimEnd().split('\n');
    if (lines.pop() !== '"end"') throw new Error('it stops before its end');
    return lines.map((line) => caseFrom(caseLine.parse(JSON.parse(line))));
  });
}

export function caseFrom({ titles, file: path, status, error = '' }: CaseLine): TestCase {
  const file = treePathOf(path);
  const name = nameFrom(titles.length > 0 ? titles : [file ?? '']);
  return { name, file, status, ...(status === 'failed' && explain(error)) };
}

/** What a host that serves tests is asked. Every path is absolute. */
export interface HostQuestion extends Narrowing {
  /** All files that hold tests, whether or not they are to run. */
  testFiles: string[];
  /** What the file `mutant` among the results is to hold. */
  mutant: string;
}

export const answerSchema = z.object({ cases: z.array(caseLine), notes: z.string() });

export type HostAnswer = z.output<typeof answerSchema>;

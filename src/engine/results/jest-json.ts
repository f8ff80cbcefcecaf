import { z } from 'zod';
import { caseFrom } from './case-lines.ts';
import type { TestCase, TestReport } from './command.ts';
import { readReport } from './failure.ts';

const fileResult = z.object({
  name: z.string(),
  status: z.string(),
  message: z.string().nullish(),
  assertionResults: z.array(
    z.object({
      ancestorTitles: z.array(z.string()),
      title: z.string(),
      status: z.string().optional(),
      failureMessages: z.array(z.string().nullable()).nullish(),
    }),
  ),
});

const results = z.object({ testResults: z.array(fileResult) });

/** What `jest --json` writes, and Vitest's JSON reporter too. */
export function readJestJson(format: string, report: string): TestReport {
  return readReport(format, report, (text) => results.parse(JSON.parse(text)).testResults.flatMap(casesOf));
}

function casesOf({ name: file, status, message, assertionResults }: z.output<typeof fileResult>): TestCase[] {
  const cases = assertionResults.map((test) =>
    caseFrom({
      titles: [...test.ancestorTitles, test.title],
      file,
      status: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
      error: test.failureMessages?.[0] ?? '',
    }),
  );
  const failsOutsideItsTests = status === 'failed' && !cases.some((test) => test.status === 'failed');
  return failsOutsideItsTests ? [...cases, caseFrom({ titles: [], file, status, error: message ?? '' })] : cases;
}

import type { CaseLine } from '../../../../../results/case-lines.ts';
import { withFailure } from '../../../probes/host/report.ts';

export interface FileResult {
  testFilePath: string;
  failureMessage?: string | null;
  testExecError?: unknown;
  testResults: { ancestorTitles: string[]; title: string; status: string; failureMessages?: string[] }[];
}

export function casesOf({ testFilePath: file, failureMessage, testExecError, testResults }: FileResult): CaseLine[] {
  const cases = testResults.map(
    ({ ancestorTitles, title, status, failureMessages }): CaseLine => ({
      titles: [...ancestorTitles, title].map(String),
      file,
      status: status === 'passed' || status === 'failed' ? status : 'skipped',
      error: failureMessages?.[0] ?? undefined,
    }),
  );
  return withFailure(cases, file, testExecError ? (failureMessage ?? '') : undefined);
}

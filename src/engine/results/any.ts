import type { FinishedRun, TestReport } from './command.ts';
import { readJunit } from './junit.ts';
import { readTap } from './tap.ts';

/** For a command that Sluice does not recognise: JUnit XML at `$JUNIT_OUTPUT`, else TAP on stdout. */
export function readAnyReport({ report, stdout }: FinishedRun): TestReport {
  return report.trim() ? readJunit(report) : readTap(stdout);
}

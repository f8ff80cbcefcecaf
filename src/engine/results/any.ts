import type { FinishedRun, TestReport } from './command.ts';
import { readJunit } from './junit.ts';
import { readTap } from './tap.ts';

/** tape opens each test with a comment, and puts no dash before a description. */
const TAPE = /^TAP version 13\r?\n(?:# (?!Subtest).*\r?\n){1,100}(?:not )?ok 1 (?!- )/m;

/** For a command that Sluice does not recognise: JUnit XML at `$JUNIT_OUTPUT`, else TAP on stdout. */
export function readAnyReport({ report, stdout }: FinishedRun): TestReport {
  return report.trim() ? readJunit(report) : readTap(stdout, TAPE.test(stdout) ? 'comment' : 'point');
}

import { writeReport } from '../../probes/host/report.ts';
import type { WatchTests } from '../../probes/javascript-recorder.probe.ts';
import { casesOf, type FileResult } from './probes/results.ts';

const watchTests: WatchTests = (global) => {
  const state = Reflect.get(global, Symbol.for('$$jest-matchers-object'))?.state ?? {};
  return { now: () => state.currentTestName, place: () => [state.testPath, state.currentTestName] };
};

export default class Reporter {
  static watchTests = watchTests;

  onRunComplete(_: unknown, { testResults }: { testResults: FileResult[] }): void {
    writeReport(testResults.flatMap(casesOf));
  }
}

// Mocha's JSON reporter shares stdout with the tests before version 9, and its xunit one has no files before 10.
import { writeReport } from '../../probes/host/report.ts';
import type { WatchTests } from '../../probes/javascript-recorder.probe.ts';
import { CURRENT, follow, type Run, type Runnable, titlesOf } from './probes/follow.ts';
import { keepTo } from './probes/mocha.ts';

if (process.env.SLUICE_ONLY) keepTo(process.env.SLUICE_ONLY.split('\n'));
delete process.env.SLUICE_ONLY;

const watchTests: WatchTests = (global) => {
  const now = (): Runnable | undefined => Reflect.get(global, CURRENT);
  return { now, place: (test = now()) => (test ? [test.file, titlesOf(test).join(' ')] : []) };
};

export default function Reporter(run: Run): void {
  follow(run, writeReport);
}

Reporter.watchTests = watchTests;

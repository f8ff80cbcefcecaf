// Vitest's JSON reporter would write wherever the project's settings tell it to.
import { writeReport } from '../../probes/host/report.ts';
import type { WatchTests } from '../../probes/javascript-recorder.probe.ts';
import { casesOf, type Task, titlesOf, workerOf } from './probes/tasks.ts';

const watchTests: WatchTests = (global) => {
  const worker = workerOf(global);
  return { now: () => worker?.current, place: () => [worker?.filepath, titlesOf(worker?.current).join(' ')] };
};

export default class Reporter {
  static watchTests = watchTests;

  /** Up to version 3. */
  onFinished(files: Task[] = []): void {
    writeReport(files.flatMap(casesOf));
  }

  onTestRunEnd(modules: { task: Task }[]): void {
    this.onFinished(modules.map(({ task }) => task));
  }
}

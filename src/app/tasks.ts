import type { Logger } from 'pino';
import { isOn } from '../admin/switches.ts';
import type { Job } from '../store/jobs.ts';
import { SluiceError } from '../support/errors.ts';
import { TASK_QUEUE } from '../task-lane/add.ts';
import { HOLD_SECONDS } from '../task-lane/hold.ts';
import { runTask } from '../task-lane/run.ts';
import type { App } from './app.ts';
import { failureLog } from './log.ts';
import { releaseOf } from './promotions.ts';

/** Most of a task's time is a wait for its model. */
const TASKS_AT_ONCE = 2;
const MAX_TRIES = 3;

/** A clone that lags and cannot fetch would only block a task that another can run. */
async function isCutOff({ repo: { clones } }: App): Promise<boolean> {
  return clones !== undefined && (await clones.shared()) !== undefined && !(await clones.base().catch(() => undefined));
}

/** Runs queued tasks. `stop` leaves each in its state, and its job in the queue. */
export function startTaskWorker(app: App, log: Logger): { stop(): Promise<void> } {
  const stopper = new AbortController();
  const running = new Set<Promise<unknown>>();

  async function handle(job: Job): Promise<void> {
    if (await isCutOff(app)) return job.postpone(HOLD_SECONDS / 2);
    const died = `The worker died ${MAX_TRIES} times while it ran this task.`;
    const failure = job.tries > MAX_TRIES ? new SluiceError(died) : undefined;
    const run = runTask(releaseOf(app), job.subject, { stopping: stopper.signal, job: { failure } });
    running.add(run);
    const ending = await run.finally(() => running.delete(run));
    await (ending === 'ended' ? job.finish() : job.postpone(HOLD_SECONDS / 2));
  }

  const worker = app.store.jobs.work({
    queue: TASK_QUEUE,
    concurrency: TASKS_AT_ONCE,
    mayStart: () => isOn(app, 'runner'),
    handle,
    onError: failureLog(app.store, log, 'A task failed.'),
  });
  return {
    async stop() {
      stopper.abort();
      await Promise.all([worker.stop(), Promise.allSettled(running)]);
    },
  };
}

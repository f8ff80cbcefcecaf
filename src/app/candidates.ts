import type { Logger } from 'pino';
import { isOn } from '../admin/switches.ts';
import type { Engine } from '../engine/engine.ts';
import { CANDIDATE_QUEUE } from '../open-lane/candidates/intake.ts';
import { beginJudging, recordRun, recordVerdict, returnToQuarantine } from '../open-lane/candidates/judging.ts';
import { closeAsStale, listingOf } from '../open-lane/challenges/upkeep.ts';
import type { Lane } from '../open-lane/lane.ts';
import { settle } from '../open-lane/tournament/settle.ts';
import type { Job } from '../store/jobs.ts';
import { SluiceError } from '../support/errors.ts';
import { type Stoppable, together } from '../support/repeat.ts';
import { failedOutcome, judge } from './judge.ts';
import { failureLog } from './log.ts';
import { sandboxRefusal } from './strangers.ts';

/** For candidates that passed the static gates while every run was taken. */
const RUN_QUEUE = 'runs';
/** Candidates in the static gates at once, however many runs are under way. */
const STATIC_SLOTS = 2;
const MAX_TRIES = 3;
const BASE_RETRY_SECONDS = 2;

/**
 * Judges candidates. One that would have to wait for a run moves to a second queue, so that slow runs never hold up
 * the static gates, and a candidate that waits is in the database, where the runner switch reaches it.
 */
export function judgeCandidates(lane: Lane, engine: Engine, log: Logger): Stoppable {
  const { store, settings, catalogue } = lane;
  const budget = settings.CONTRIB_RUN_BUDGET;
  const running = new Set<Job>();

  async function handle(job: Job): Promise<void> {
    const id = job.subject;
    const [begun, tip] = await Promise.all([beginJudging(store, id), catalogue.present()]);
    if (!begun) return job.finish();
    if (!tip) return job.postpone(BASE_RETRY_SECONDS, (trx) => returnToQuarantine(trx, id));
    const file = await listingOf(tip, begun.challenge);
    if (!file) {
      await closeAsStale(store, begun.challenge.id);
      return job.finish();
    }

    const entry = { ...begun, tip, file };
    const mayRun = () => {
      if (running.size < budget) running.add(job);
      return running.has(job) && !lane.stopping.aborted;
    };
    const outcome =
      job.tries > MAX_TRIES
        ? failedOutcome(entry, new SluiceError(`The worker died ${MAX_TRIES} times while it judged this candidate.`))
        : await judge(engine, entry, mayRun);
    if (!outcome) return job.finish((trx) => trx.enqueue(RUN_QUEUE, id));

    const { report } = outcome;
    if (report.error && !lane.stopping.aborted) {
      log.error({ candidate_id: id, try: job.tries, mend: report.error.mend }, report.error.message);
    }
    if (report.verdict === 'error' && job.tries < MAX_TRIES) {
      return job.retry(job.tries, async (trx) => {
        await recordRun(trx, id, report);
        await returnToQuarantine(trx, id);
      });
    }
    await job.finish(async (trx) => {
      await recordRun(trx, id, report);
      await recordVerdict(trx, begun.candidate, outcome, settings.CONTRIB_RUNNER_LEVEL);
      await settle(trx, settings, begun.challenge.id);
    });
  }

  let isRefusalLogged = false;
  async function isSandboxFit(): Promise<boolean> {
    const refusal = await sandboxRefusal(lane);
    if (!refusal) return true;
    if (!isRefusalLogged) log.error({ mend: refusal.mend }, `This process judges no candidate. ${refusal.message}`);
    isRefusalLogged = true;
    return false;
  }

  const onError = failureLog(store, log, 'A job failed.');
  const work = (queue: string, concurrency: number) =>
    store.jobs.work({
      queue,
      concurrency,
      mayStart: async () => (await isOn(lane, 'runner')) && isSandboxFit(),
      handle(job) {
        if (queue === RUN_QUEUE) running.add(job);
        return handle(job).finally(() => running.delete(job));
      },
      onError,
    });
  return together([work(CANDIDATE_QUEUE, budget + STATIC_SLOTS), work(RUN_QUEUE, budget)]);
}

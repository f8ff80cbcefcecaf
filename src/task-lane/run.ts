import { once } from 'node:events';
import type { Base } from '../engine/base.ts';
import type { Progress } from '../engine/progress.ts';
import { because, propose } from '../release/promotions.ts';
import type { Release } from '../release/release.ts';
import { SluiceError } from '../support/errors.ts';
import { repeat } from '../support/repeat.ts';
import { type Draft, openDraft } from './agents/draft.ts';
import { flagSecretsAhead } from './agents/flag-ahead.ts';
import { alignBranch, bringTask } from './branch.ts';
import { develop } from './dev/develop.ts';
import { withoutSecrets } from './hide.ts';
import { type Hold, holdTask } from './hold.ts';
import { proposalFor } from './proposal.ts';
import { review } from './qa/review.ts';
import { secure } from './secops.ts';
import { isWorking, nextState, type Step, type WorkingStatus } from './states.ts';
import { stoppedBy } from './stop.ts';
import { hasRules, subjectOf, type Task } from './task.ts';
import type { Happening, TimelineEntry } from './timeline.ts';
import { baseOf, type Result, type Turn } from './turn.ts';
import { validVerdict } from './verdict.ts';

const WATCH_ORDERS_MS = 500;

const WORK: Record<WorkingStatus, (turn: Turn) => Promise<Result>> = {
  in_progress: develop,
  awaiting_qa: review,
  awaiting_secops: secure,
};

interface RunOptions {
  /** Leaves the task in its state, to be resumed. */
  stopping: AbortSignal;
  /** Set by the server's worker, which runs only a task that is still queued. `failure` blocks it instead. */
  job?: { failure?: SluiceError };
  tell?(entry: TimelineEntry): void;
  progress?: Progress;
}

/** Takes a task on from where it stands, until it waits for a person or is blocked. `held`: another process runs it. */
export async function runTask(
  release: Release,
  id: string,
  options: RunOptions,
): Promise<'ended' | 'stopped' | 'held'> {
  const { stopping, job, tell = () => {}, progress = () => {} } = options;
  const hold = await holdTask(release.store, id, tell);
  if (!hold) return 'held';

  const halt = new AbortController();
  if (job?.failure) halt.abort(job.failure);
  const watchOrders = async () => {
    if (!(await release.isOn('runner'))) halt.abort(switchedOff());
    const asked = await release.store.db
      .selectFrom('tasks')
      .select('stopped_by')
      .where('id', '=', id)
      .executeTakeFirst();
    if (asked?.stopped_by) halt.abort(stoppedBy(asked.stopped_by));
  };
  const watcher = repeat(watchOrders, WATCH_ORDERS_MS, (error) => halt.abort(error));
  const signal = AbortSignal.any([stopping, hold.lost, halt.signal]);
  try {
    if (job && hold.task.queued_at === null) return 'ended';
    if (hold.task.blocked) await advance(hold, { type: 'resume' });
    await watchOrders();
    while (isWorking(hold.task.status) && !stopping.aborted) {
      await takeTurn(release, { hold, signal, progress }, WORK[hold.task.status], stopping);
    }
    if (hold.task.status === 'awaiting_user') await propose(release, await proposalFor(release, hold.task));
    return isWorking(hold.task.status) ? 'stopped' : 'ended';
  } finally {
    await watcher.stop();
    await hold.release();
  }
}

const switchedOff = () =>
  new SluiceError('The runner is switched off.', { mend: 'Run sluice switch runner on.', origin: 'policy' });

/** Whatever keeps a turn from its result blocks the task, with no verdict and at no cost to Dev. */
async function takeTurn(
  release: Release,
  { hold, signal, progress }: Pick<Turn, 'hold' | 'signal' | 'progress'>,
  work: (turn: Turn) => Promise<Result>,
  stopping: AbortSignal,
): Promise<void> {
  const { repo, store } = release;
  let base: Base | undefined;
  let draft: Draft | undefined;
  try {
    signal.throwIfAborted();
    await bringTask(repo, hold.task);
    await alignBranch(repo, hold.task);
    base = await baseOf(release, hold.task);
    draft = await openDraft(repo, base.tree, hold.task.tip);
    const turn = { repo, store, hold, base, draft, signal, progress };
    if (hasRules(hold.task) && work !== secure) await unlessAborted(flagSecretsAhead(turn), signal);
    const { judgement, values } = await unlessAborted(work(turn), signal);
    if (!judgement) return await advance(hold, { type: 'finish', qaApproved: hold.task.approval !== null }, values);

    const subject = { ...subjectOf(hold.task), commit: hold.task.tip };
    const verdict = validVerdict({ ...(await withoutSecrets(base, judgement)), ...subject });
    const maxCorrections = hasRules(hold.task) ? base.config.lane.max_corrections : undefined;
    await advance(hold, { type: 'verdict', ...verdict, maxCorrections }, values, { type: 'verdict', verdict });
  } catch (error) {
    hold.lost.throwIfAborted();
    const { tip } = hold.task;
    const kept = { tip: (await draft?.commit('Keep unfinished work\n').catch(() => tip)) ?? tip };
    if (stopping.aborted) await hold.save(kept);
    else await advance(hold, await blockBy(base, signal.aborted ? signal.reason : error), kept);
    await alignBranch(repo, hold.task).catch(() => 'Resuming tries again, and says why it cannot.');
  }
}

async function blockBy(base: Base | undefined, error: unknown): Promise<Step> {
  const { reason, origin } = because(error);
  // Without a base nothing of the change has run, so the reason holds none of it.
  const hidden = base ? await withoutSecrets(base, reason).catch(unscanned) : reason;
  return { type: 'block', origin: origin ?? 'infra', reason: hidden ?? '' };
}

const unscanned = (failure: unknown) =>
  `The reason is hidden, because it could not be scanned for secrets. ${because(failure).reason}`;

function advance(hold: Hold, step: Step, values: Partial<Task> = {}, ...happenings: Happening[]): Promise<void> {
  const state = nextState(hold.task, step);
  const dequeued = isWorking(state.status) ? {} : { queued_at: null, stopped_by: null };
  return hold.save({ ...values, ...state, ...dequeued }, ...happenings, { type: 'state', ...state });
}

/** A run that is already in the sandbox goes on to its own time limit, and its result is dropped. */
async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const over = new AbortController();
  const aborted = async (): Promise<never> => {
    if (!signal.aborted) await once(signal, 'abort', { signal: over.signal });
    throw signal.reason;
  };
  return Promise.race([work, aborted()]).finally(() => over.abort());
}

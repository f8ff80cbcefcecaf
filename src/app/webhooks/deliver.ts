import type { Logger } from 'pino';
import { agentsViewOfEvent } from '../../open-lane/agents/webhook.ts';
import type { Lane } from '../../open-lane/lane.ts';
import type { Job } from '../../store/jobs.ts';
import { OUTBOXES, readDelivery, recordTry } from '../../store/outbox.ts';
import type { Transaction } from '../../store/store.ts';
import { keyOf } from '../../support/digest.ts';
import { type Stoppable, together } from '../../support/repeat.ts';
import { failureLog } from '../log.ts';
import { send } from './send.ts';

const REQUESTS_AT_ONCE = 4;
const LONGEST_PAUSE_SECONDS = 3600;
const RETRY_SECONDS = 24 * 3600;

/** Undefined after the last try. The day is counted in pauses, so time in which no server ran does not use it up. */
export function pauseAfter(tries: number): number | undefined {
  const pauseOf = (count: number) => Math.min(2 ** count, LONGEST_PAUSE_SECONDS);
  let waited = 0;
  for (let count = 1; count < tries; count++) waited += pauseOf(count);
  return waited < RETRY_SECONDS ? Math.min(pauseOf(tries), RETRY_SECONDS - waited) : undefined;
}

export function deliverWebhooks({ store, settings, stopping }: Lane, log: Logger): Stoppable {
  async function handle(job: Job): Promise<void> {
    const delivery = await readDelivery(store, job.subject);
    if (!delivery) return job.finish();
    const { webhook, event } = delivery;
    const message = {
      id: `msg_${keyOf(webhook.secret, event.id)}`,
      type: event.name,
      timestamp: event.at,
      data: webhook.agent_id === null ? event.data : agentsViewOfEvent(event.name, event.data),
    };
    const failure = await send(webhook, message, { timeoutMs: settings.CONTRIB_WEBHOOK_TIMEOUT_MS, stopping });
    if (failure && stopping.aborted) return;
    const record = (trx: Transaction) => recordTry(trx, webhook.id, failure);
    if (!failure) return job.finish(record);

    const pause = pauseAfter(job.tries);
    const facts = { webhook_id: webhook.id, message_id: message.id, type: event.name, try: job.tries };
    if (pause === undefined) log.error(facts, `A webhook's event is given up after 24 hours: ${failure}.`);
    else if (failure !== webhook.last_failure)
      log.warn(facts, `A webhook failed, and will be tried again: ${failure}.`);
    return pause === undefined ? job.finish(record) : job.retry(pause, record);
  }

  const onError = failureLog(store, log, 'A webhook could not be handled.');
  const workers = Object.values(OUTBOXES).map((queue) =>
    store.jobs.work({ queue, concurrency: REQUESTS_AT_ONCE, mayStart: async () => true, handle, onError }),
  );
  return together(workers);
}

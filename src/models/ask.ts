import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { SluiceError } from '../support/errors.ts';
import { wasCut } from './context.ts';
import type { Conversation, Reply } from './conversation.ts';
import { CONTEXT_MEND, errorIn, explainFault, type Fault } from './faults.ts';
import type { Model } from './model.ts';
import { PROVIDERS } from './providers/index.ts';

const MAX_RETRIES = 4;
const MAX_LESSONS = 3;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 600_000;

export interface Asking {
  signal?: AbortSignal | undefined;
  /** Asked when a call reaches the head of its server's queue. False ends the loop as `stopped`. */
  mayRun?: (() => boolean | Promise<boolean>) | undefined;
  onWait?(waitMs: number, reason: string): void | Promise<void>;
}

export type Answer = { status: 'replied'; reply: Reply } | { status: 'stopped' } | Fault;

/** One queue for each server, whichever task or role calls it. */
const queues = new Map<string, LimitFunction>();

function queueOf({ url, provider, parallel }: Model): LimitFunction {
  const server = url ? new URL(url).host.replace(/^(localhost|\[::1\])(?=:|$)/, '127.0.0.1') : provider;
  const queue = queues.get(server) ?? pLimit(parallel);
  queues.set(server, queue);
  queue.concurrency = parallel;
  return queue;
}

async function exchange(model: Model, conversation: Conversation, asking: Asking, lessons = 0): Promise<Answer> {
  const { signal, mayRun } = asking;
  if (signal?.aborted || (await mayRun?.()) === false) return { status: 'stopped' };
  const [provider, { openWire }] = await Promise.all([PROVIDERS[model.provider](), import('./wire.ts')]);
  const wire = openWire(model, signal);
  try {
    const reply = await provider.chat(model, conversation, wire.fetch);
    if (errorIn(wire.heard.tail) !== undefined) return explainFault(model, wire.heard, undefined);
    return trusted(model, conversation, reply);
  } catch (error) {
    if (signal?.aborted) return { status: 'stopped' };
    const { status = 0, tail } = wire.heard;
    const hasLearnt = (status === 400 || status === 404) && lessons < MAX_LESSONS && provider.adapt?.(model, tail);
    if (!hasLearnt) return explainFault(model, wire.heard, error);
  } finally {
    await wire.close();
  }
  return exchange(model, conversation, asking, lessons + 1);
}

function trusted(model: Model, conversation: Conversation, reply: Reply): Answer {
  const suspect = (what: string): Answer => ({
    status: 'too_long',
    error: new SluiceError(`${model.label} ${what}`, { mend: CONTEXT_MEND }),
  });
  if (wasCut(conversation, reply.promptTokens, model.context))
    return suspect(`cut the prompt to ${reply.promptTokens} tokens, so its reply was discarded.`);
  if (reply.end === 'complete' && !reply.text && reply.calls.length === 0 && !reply.outputTokens)
    return suspect('sent an empty reply, as some servers do when a prompt is too long.');
  return { status: 'replied', reply };
}

function inTurn(model: Model, conversation: Conversation, asking: Asking): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const leave = () => resolve({ status: 'stopped' });
    asking.signal?.addEventListener('abort', leave);
    queueOf(model)(exchange, model, conversation, asking)
      .then(resolve, reject)
      .finally(() => asking.signal?.removeEventListener('abort', leave));
  });
}

/** One turn: queued behind other calls to the same server, and tried again after a fault that may pass. */
export async function ask(model: Model, conversation: Conversation, asking: Asking = {}): Promise<Answer> {
  for (let retries = 0; !asking.signal?.aborted; retries++) {
    const answer = await inTurn(model, conversation, asking);
    // A server that failed a moment ago and no longer listens is starting again.
    if (answer.status !== 'busy' && (answer.status !== 'unreachable' || retries === 0)) return answer;
    const waitMs = (answer.status === 'busy' ? answer.waitMs : undefined) ?? FIRST_WAIT_MS * 2 ** retries;
    if (retries === MAX_RETRIES || waitMs > LONGEST_WAIT_MS) return answer;
    await asking.onWait?.(waitMs, answer.error.message);
    await sleep(waitMs, undefined, { signal: asking.signal }).catch(() => {});
  }
  return { status: 'stopped' };
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { type Loop, type LoopOutcome, runToolLoop } from '../models/loop.ts';
import type { Model } from '../models/model.ts';
import type { ToolAnswer } from '../models/tools.ts';
import { SluiceError } from '../support/errors.ts';
import { plural } from '../support/text.ts';
import { request, type Venue } from './client.ts';

const LONGEST_WAIT_SECONDS = 600;

export interface Work {
  venue: Venue;
  model: Model;
  signal: AbortSignal;
  /** Says what is going on, until the next call. */
  say(text: string): void;
}

/** Sends what a model has written, and waits out a limit rather than lose it. */
export async function deliver<Data>(work: Work, path: string, schema: z.ZodType<Data>, body?: object | string) {
  for (let waited = 0; ; ) {
    const answer = await request(work.venue.send, path, schema, body);
    const seconds = answer.status === 'refused' && answer.retryAfter && Math.max(answer.retryAfter, 1);
    if (!seconds || waited + seconds > LONGEST_WAIT_SECONDS) return answer;
    work.say(`Waiting ${plural(seconds, 'second')}, as the server asks`);
    waited += seconds;
    await sleep(seconds * 1000, undefined, { signal: work.signal });
  }
}

/** `malformed`: the reply is not in the form that the prompt asks for, so nothing was sent. */
export type Judgement<Result> = ToolAnswer<Result> | { status: 'malformed'; fault: string };

interface Assignment<Result> extends Pick<Loop<Result>, 'system' | 'prompt' | 'mayRun'> {
  /** How many well-formed answers may be needed. */
  tries: number;
  judge(text: string): Promise<Judgement<Result>>;
}

/** Asks until an answer closes the assignment. The public prompts need no tools, so any chat model will do. */
export function askForAnswers<Result>(work: Work, assignment: Assignment<Result>): Promise<LoopOutcome<Result>> {
  const { model, signal, say } = work;
  const { tries, judge, ...loop } = assignment;
  let reminded = false;
  return runToolLoop({
    ...loop,
    model,
    signal,
    tools: [],
    maxTurns: tries * 4,
    onEvent: (event) => void (event.type === 'notice' && say(event.text)),
    async onAnswer(text) {
      const judgement = await judge(text);
      const wasReminded = reminded;
      reminded = judgement.status === 'malformed';
      if (judgement.status !== 'malformed') return judgement;
      if (wasReminded)
        throw new SluiceError(
          `${model.name} did not answer in the form asked for, though reminded. ${judgement.fault}`,
          {
            origin: 'model',
            mend: 'Try again, or use a stronger model.',
          },
        );
      say(`Asking ${model.name} again. ${judgement.fault}`);
      return { status: 'error', output: `${judgement.fault} Answer again, exactly in the form that was asked for.` };
    },
  });
}

export const interrupted = () => new SluiceError('It was interrupted.', { origin: 'policy' });

import { asSluiceError, SluiceError } from '../support/errors.ts';
import { oneLine, plural } from '../support/text.ts';
import type { Asking } from './ask.ts';
import type { TokenBudget } from './budget.ts';
import { type Message, masked, maskRecord, type ToolCall } from './conversation.ts';
import type { Model } from './model.ts';
import { runCall, type Tool, type ToolAnswer } from './tools.ts';
import { turnTaker } from './turn.ts';

const MAX_UNUSABLE_IN_A_ROW = 2;

/** For timelines. Every text in one is masked. */
export type LoopEvent =
  | { type: 'turn'; turn: number; text: string; tokens: number }
  | { type: 'call'; name: string; arguments: Record<string, unknown> }
  | { type: 'result'; name: string; status: 'ok' | 'error' | 'closed'; output: string }
  | { type: 'notice'; text: string };

export interface Loop<Result> extends Pick<Asking, 'signal' | 'mayRun'> {
  model: Model;
  system: string;
  prompt: string;
  tools: Tool<Result>[];
  /** For a loop without tools, whose every reply is an answer. An `output` goes back as the next message. */
  onAnswer?(text: string): Promise<ToolAnswer<Result>>;
  maxTurns: number;
  budget?: TokenBudget;
  /** Applied afresh to all that each turn sends, so a literal flagged late is hidden in earlier messages too. */
  mask?(text: string): string;
  onEvent?(event: LoopEvent): void | Promise<void>;
}

/** `stopped`: by the signal or by `mayRun`. A failure's `error.origin` says whose fault it is. */
export type LoopOutcome<Result> =
  { status: 'closed'; result: Result } | { status: 'failed'; error: SluiceError } | { status: 'stopped' };

/** Lets a model call tools until one of them closes the loop. */
export async function runToolLoop<Result>(loop: Loop<Result>): Promise<LoopOutcome<Result>> {
  try {
    return await converse(loop);
  } catch (error) {
    return loop.signal?.aborted ? { status: 'stopped' } : { status: 'failed', error: asSluiceError(error) };
  }
}

async function converse<Result>(loop: Loop<Result>): Promise<LoopOutcome<Result>> {
  const { model, system, tools, maxTurns, budget, signal, mayRun, onEvent } = loop;
  const mask = (text: string) => model.hideKeys(loop.mask?.(text) ?? text);
  const notify = (text: string) => onEvent?.({ type: 'notice', text: mask(text) });
  const blame = (what: string) => new SluiceError(mask(`${model.name} ${what}`), { origin: 'model' });
  const closers = tools.flatMap(({ closing, spec }) => (closing ? spec.name : [])).join(' or ');
  let messages: Message[] = [{ role: 'user', text: loop.prompt }];
  const takeTurn = turnTaker(model, {
    signal,
    mayRun,
    onWait: (waitMs, reason) => notify(`${reason}; trying again in ${Math.ceil(waitMs / 1000)} s`),
  });

  const sendBack = (advice: string) => messages.push({ role: 'user', text: advice });

  let lastRefusal = '';
  async function runCalls(calls: ToolCall[]): Promise<LoopOutcome<Result> | undefined> {
    for (const call of calls) {
      if (signal?.aborted) return { status: 'stopped' };
      const name = mask(call.name);
      await onEvent?.({ type: 'call', name, arguments: maskRecord(call.arguments, mask) });
      const answer = await runCall(tools, call);
      const output = answer.status === 'closed' ? '' : answer.output || '[no output]';
      await onEvent?.({ type: 'result', name, status: answer.status, output: mask(output) });
      if (answer.status === 'closed') return answer;
      const failed = answer.status === 'error';
      lastRefusal = failed ? ` Its last call, of ${name}, was answered: ${oneLine(mask(output), 300)}` : '';
      messages.push({
        role: 'tool',
        call: { id: call.id, name: call.name },
        text: failed ? `Error: ${output}` : output,
        failed,
      });
    }
    return undefined;
  }

  let reminded = false;
  let unusable = 0;
  for (let number = 1; number <= maxTurns; number++) {
    if (budget && budget.spent() >= budget.limit)
      throw new SluiceError(`The token budget of ${plural(budget.limit, 'token')} is spent.`, {
        mend: 'To allow more, raise lane.token_budget in sluice.yaml and commit that.',
        origin: 'policy',
      });
    const turn = await takeTurn(masked({ system, messages, tools: tools.map(({ spec }) => spec) }, mask));
    if (turn.status === 'stopped') return turn;
    messages = [...turn.history, turn.said];
    await budget?.spend(turn.tokens);
    const text = turn.status === 'usable' ? mask(turn.text) : '';
    await onEvent?.({ type: 'turn', turn: number, text, tokens: turn.tokens });

    unusable = turn.status === 'unusable' ? unusable + 1 : 0;
    if (turn.status === 'unusable') {
      if (unusable === MAX_UNUSABLE_IN_A_ROW)
        throw blame(`gave no usable reply twice in a row: the last ${turn.flaw}.`);
      await notify(`The reply ${turn.flaw}, so nothing was run. Asking again`);
      sendBack(`Your last reply ${turn.flaw}, so nothing was run. Send a whole, shorter one.`);
    } else if (loop.onAnswer) {
      const answer = await loop.onAnswer(turn.text);
      if (answer.status === 'closed') return answer;
      sendBack(answer.output);
    } else if (turn.calls.length === 0) {
      if (reminded)
        throw blame(`stopped without calling ${closers}, though reminded. It said: "${oneLine(text, 200)}"`);
      reminded = true;
      await notify(`The model called no tool. Reminding it of ${closers}`);
      sendBack(`You called no tool. Go on with the tools, and end by calling ${closers}.`);
    } else {
      const outcome = await runCalls(turn.calls);
      if (outcome) return outcome;
    }
  }
  throw blame(
    `reached the limit of ${plural(maxTurns, 'turn')} without ${closers ? `a call of ${closers}` : 'an answer'} that was accepted.${lastRefusal}`,
  );
}

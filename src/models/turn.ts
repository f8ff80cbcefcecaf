import { randomBytes } from 'node:crypto';
import { SluiceError } from '../support/errors.ts';
import { MAX_NESTING } from '../support/json.ts';
import { type Asking, ask } from './ask.ts';
import { estimateTokens, fewestTokens, fit, forget, sizeOf } from './context.ts';
import {
  argumentsOf,
  type Conversation,
  type Message,
  type Reply,
  type Said,
  type ToolCall,
  type ToolSpec,
  withSoundSeals,
} from './conversation.ts';
import { CONTEXT_MEND } from './faults.ts';
import { type Model, outputLimit } from './model.ts';
import { recoverCalls } from './recover.ts';

/** `unusable`: the model's own fault, and nothing in the reply may run. */
type Reading = { status: 'usable'; text: string; calls: ToolCall[] } | { status: 'unusable'; flaw: string };

interface Taken {
  tokens: number;
  /** What to go on from: the messages that were given, less those that no longer fit. */
  history: Message[];
  /** The reply, as the next turn sends it back. */
  said: Said;
}

export type Turn = (Reading & Taken) | { status: 'stopped' };

const MALFORMED: Reading = {
  status: 'unusable',
  flaw: `held a tool call that was cut short or malformed, or nested more than ${MAX_NESTING} deep`,
};

const NO_REPLY = '[no reply]';

/** Some servers take only ids of nine letters and digits. */
const newCallId = () => randomBytes(5).toString('hex').slice(0, 9);

/** A thought may lack its opening tag, which the template wrote, or its end. An answer may quote either. */
function afterThinking(text: string): string {
  const said = text.trim();
  if (/^[{`]/.test(said)) return said;
  return said.replace(/^.*?<\/think>|^<think>.*/s, '').trim();
}

function read({ end, text, calls: native }: Reply, tools: ToolSpec[]): Reading {
  if (end === 'length') return { status: 'unusable', flaw: 'was cut by the output limit' };
  if (end === 'refused') return { status: 'unusable', flaw: 'was a refusal' };
  if (tools.length === 0) return { status: 'usable', text: afterThinking(text), calls: [] };
  const found = native.length > 0 ? { calls: native, broken: false } : recoverCalls(text, tools);
  const calls: ToolCall[] = [];
  for (const call of found.calls) {
    const given = argumentsOf(call);
    if (!given || !call.name) return MALFORMED;
    calls.push({ id: call.id || newCallId(), name: call.name, arguments: given, attached: call.attached });
  }
  if (found.broken) return MALFORMED;
  // Recovered calls go back as native ones; their text too would show each twice.
  const said = calls.length > native.length ? '' : afterThinking(text);
  return { status: 'usable', text: said, calls };
}

function saidIn(reading: Reading, reply: Reply | undefined, after: string): Said {
  if (reading.status === 'unusable' || !reply) {
    const reasoning = reply?.reasoning?.text === undefined ? undefined : { text: '' };
    return { role: 'assistant', text: NO_REPLY, calls: [], reasoning };
  }
  const { text, calls } = reading;
  const { reasoning, sealed: parts, outputTokens: tokens = 0 } = reply;
  // A reply that is empty, or whose calls were read from its text, does not go back as it came.
  const isAsItCame = (text !== '' || calls.length > 0) && calls.length === reply.calls.length;
  const sealed = parts && isAsItCame ? { parts, after, tokens } : undefined;
  return { role: 'assistant', text: text || (calls.length > 0 ? '' : NO_REPLY), calls, reasoning, sealed };
}

/** Takes the turns of one loop. It remembers when a server holds less than its stated context. Throws for `infra`. */
export function turnTaker(model: Model, asking: Asking) {
  let room = model.context - Math.min(outputLimit(model), model.context / 4);

  return async function takeTurn(whole: Conversation): Promise<Turn> {
    const kept = forget(whole, room);
    const { conversation: sent, digest } = withSoundSeals(fit(kept, room));
    const size = sizeOf(sent);
    const likely = Math.max(Math.round(size * 0.75), fewestTokens(sent));
    if (likely > model.context)
      throw new SluiceError(
        `The prompt is about ${likely} tokens, and the context of ${model.label} is ${model.context}. It was not sent, since it would be cut.`,
        { mend: CONTEXT_MEND },
      );

    const answer = await ask(model, sent, asking);
    if (answer.status === 'stopped') return answer;
    const taken = (reading: Reading, tokens: number, reply?: Reply): Turn => ({
      ...reading,
      tokens,
      history: kept.messages,
      said: saidIn(reading, reply, digest),
    });
    if (answer.status === 'malformed_call') return taken(MALFORMED, likely);
    if (answer.status === 'replied') {
      const { reply } = answer;
      const tokens = (reply.promptTokens || likely) + (reply.outputTokens || estimateTokens([reply.text, reply.calls]));
      return taken(read(reply, whole.tools), tokens, reply);
    }
    room = size * 0.6;
    if (answer.status === 'too_long' && sizeOf(fit(whole, room)) < size * 0.95) return takeTurn(whole);
    throw answer.error;
  };
}

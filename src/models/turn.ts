import { randomBytes } from 'node:crypto';
import { SluiceError } from '../support/errors.ts';
import { MAX_NESTING } from '../support/json.ts';
import { type Asking, ask } from './ask.ts';
import { estimateTokens, fewestTokens, fit } from './context.ts';
import { argumentsOf, type Conversation, type Reply, type ToolCall, type ToolSpec } from './conversation.ts';
import { CONTEXT_MEND } from './faults.ts';
import { type Model, outputLimit } from './model.ts';
import { recoverCalls } from './recover.ts';

/** `unusable`: the model's own fault, and nothing in the reply may run. */
type Reading = { status: 'usable'; text: string; calls: ToolCall[] } | { status: 'unusable'; flaw: string };

export type Turn = (Reading & { tokens: number }) | { status: 'stopped' };

const MALFORMED: Reading = {
  status: 'unusable',
  flaw: `held a tool call that was cut short or malformed, or nested more than ${MAX_NESTING} deep`,
};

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
    calls.push({ id: call.id || newCallId(), name: call.name, arguments: given });
  }
  if (found.broken) return MALFORMED;
  // Recovered calls go back as native ones; their text too would show each twice.
  const said = calls.length > native.length ? '' : afterThinking(text);
  return { status: 'usable', text: said, calls };
}

/** Takes the turns of one loop. It remembers when a server holds less than its stated context. Throws for `infra`. */
export function turnTaker(model: Model, asking: Asking) {
  let room = model.context - Math.min(outputLimit(model), model.context / 4);

  return async function takeTurn(whole: Conversation): Promise<Turn> {
    const sent = fit(whole, room);
    const size = estimateTokens(sent);
    const likely = Math.max(Math.round(size * 0.75), fewestTokens(sent));
    if (likely > model.context)
      throw new SluiceError(
        `The prompt is about ${likely} tokens, and the context of ${model.label} is ${model.context}. It was not sent, since it would be cut.`,
        { mend: CONTEXT_MEND },
      );

    const answer = await ask(model, sent, asking);
    if (answer.status === 'stopped') return answer;
    if (answer.status === 'malformed_call') return { ...MALFORMED, tokens: likely };
    if (answer.status === 'replied') {
      const { reply } = answer;
      const tokens = (reply.promptTokens || likely) + (reply.outputTokens || estimateTokens([reply.text, reply.calls]));
      return { ...read(reply, whole.tools), tokens };
    }
    room = size * 0.6;
    if (answer.status === 'too_long' && estimateTokens(fit(whole, room)) < size * 0.95) return takeTurn(whole);
    throw answer.error;
  };
}

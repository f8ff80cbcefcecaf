import type OpenAI from 'openai';
import { isRecord, parseJson } from '../../../support/json.ts';
import type { Conversation, Message, Reply, Said } from '../../conversation.ts';
import type { Model } from '../../model.ts';
import { asFunction, Unfinished } from '../shared.ts';

const ENDS: Record<string, Reply['end']> = {
  stop: 'complete',
  eos: 'complete',
  tool_calls: 'complete',
  function_call: 'complete',
  length: 'length',
  repetition: 'length',
  content_filter: 'refused',
};

/** What Google documents for a call that Gemini did not sign, as when it wrote the call as text. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** What the earlier replies show that this server expects of every one. */
interface Expects {
  thoughts: boolean;
  signatures: boolean;
}

function encodeSaid({ text, calls, reasoning, sealed }: Said, expects: Expects) {
  const details = sealed?.parts ?? reasoning?.details;
  const tool_calls = calls.map(({ id, name, arguments: given, attached }, index) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(given) },
    extra_content: attached ?? (expects.signatures && index === 0 && !details ? UNSIGNED : undefined),
  }));
  return {
    role: 'assistant' as const,
    content: text,
    ...(calls.length > 0 && { tool_calls }),
    ...(expects.thoughts && { reasoning_content: reasoning?.text ?? '' }),
    ...(details && { reasoning_details: details }),
  };
}

function encode(message: Message, expects: Expects): OpenAI.ChatCompletionMessageParam {
  const { role, text: content } = message;
  if (role === 'tool') return { role, content, tool_call_id: message.call.id };
  return role === 'user' ? { role, content } : encodeSaid(message, expects);
}

export function chatEventsOf({ choices, usage }: Record<string, unknown>): string | undefined {
  if (!Array.isArray(choices)) return undefined;
  const chunk = { usage, choices: choices.map((choice) => ({ ...choice, delta: choice.message })) };
  return `data: ${JSON.stringify(chunk)}\n\n`;
}

type Part = OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall & { extra_content?: unknown };
type Call = { index: number; id: string | undefined; name: string; arguments: string; attached?: unknown };
type Detail = Record<string, unknown>;
type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & { reasoning_content?: unknown; reasoning_details?: unknown };

/** Some servers give no index, or the same one to every call. A name after whole arguments then starts the next. */
function addPart(calls: Call[], { index, id, function: given, extra_content }: Part): void {
  const piece = given?.arguments ?? '';
  let call = calls.findLast((each) => each.index === (index ?? 0));
  const isNext = call && given?.name && (id && call.id ? id !== call.id : piece && isRecord(parseJson(call.arguments)));
  if (!call || isNext) {
    call = { index: index ?? 0, id, name: '', arguments: '' };
    calls.push(call);
  }
  call.name ||= given?.name ?? '';
  call.arguments += typeof piece === 'string' ? piece : JSON.stringify(piece);
  call.attached = extra_content ?? call.attached;
}

/** OpenRouter streams a text or a summary in pieces, the last of which has the signature. An encrypted one comes whole. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index || last.signature) {
    details.push({ ...piece });
    return;
  }
  const joined = `${last[field] ?? ''}${piece[field] ?? ''}`;
  Object.assign(last, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), { [field]: joined });
}

/** Claude's thinking is bound to the conversation behind OpenRouter too. Gemini's must go back whatever was edited. */
function reasoningOf(text: string | undefined, details: Detail[]): Pick<Reply, 'reasoning' | 'sealed'> {
  if (details.length === 0) return { reasoning: text === undefined ? undefined : { text } };
  const isBound = details.some(({ format }) => String(format).startsWith('anthropic'));
  return isBound ? { sealed: details } : { reasoning: { details } };
}

/** One turn over Chat Completions. */
export async function complete(
  server: OpenAI,
  model: Model,
  { system, messages, tools }: Conversation,
  limitName: 'max_tokens' | 'max_completion_tokens',
): Promise<Reply> {
  const replies = messages.filter((message) => message.role === 'assistant');
  const expects = {
    thoughts: tools.length > 0 && replies.some(({ reasoning }) => reasoning?.text !== undefined),
    signatures: /gemini/i.test(model.name) || replies.some(({ calls }) => calls.some(({ attached }) => attached)),
  };
  const stream = await server.chat.completions.create({
    model: model.name,
    messages: [{ role: 'system', content: system }, ...messages.map((message) => encode(message, expects))],
    ...(tools.length > 0 && { tools: tools.map(asFunction) }),
    ...(model.maxOutput && { [limitName]: model.maxOutput }),
    ...(model.effort && { reasoning_effort: model.effort }),
    stream: true,
    stream_options: { include_usage: true },
  });
  let text = '';
  let thought: string | undefined;
  let reason: string | undefined;
  let usage: OpenAI.CompletionUsage | undefined;
  const calls: Call[] = [];
  const details: Detail[] = [];
  for await (const chunk of stream) {
    usage = chunk.usage ?? usage;
    const choice = chunk.choices?.[0];
    const { content, tool_calls, reasoning_content, reasoning_details }: Delta = choice?.delta ?? {};
    reason = choice?.finish_reason || reason;
    text += content ?? '';
    if (typeof reasoning_content === 'string') thought = (thought ?? '') + reasoning_content;
    if (Array.isArray(reasoning_details))
      for (const piece of reasoning_details.filter(isRecord)) addDetail(details, piece);
    for (const part of tool_calls ?? []) addPart(calls, part);
  }
  if (!reason) throw new Unfinished();
  const end = ENDS[reason];
  if (!end) throw new Unfinished(`the server ended it with "${reason}"`);
  const tokens = { promptTokens: usage?.prompt_tokens, outputTokens: usage?.completion_tokens };
  return { text, calls, end, ...reasoningOf(thought, details), ...tokens };
}

import OpenAI from 'openai';
import { z } from 'zod';
import { isRecord, parseJson } from '../../support/json.ts';
import type { Message, Reply } from '../conversation.ts';
import type { Model } from '../model.ts';
import type { Provider } from './index.ts';
import { asFunction, PASSIVE_CLIENT, takingWholeReplies, unfinished } from './shared.ts';

const ENDS: Record<string, Reply['end']> = {
  stop: 'complete',
  eos: 'complete',
  tool_calls: 'complete',
  function_call: 'complete',
  length: 'length',
  repetition: 'length',
  content_filter: 'refused',
};

function client(model: Model, send: typeof fetch): OpenAI {
  const key = model.key();
  const { url } = model;
  return new OpenAI({
    ...PASSIVE_CLIENT,
    // Each null stops the client from reading a variable of its own.
    baseURL: url && new URL(url).pathname === '/' ? `${url}/v1` : (url ?? null),
    apiKey: key ?? 'none',
    adminAPIKey: null,
    organization: null,
    project: null,
    defaultHeaders: key ? {} : { Authorization: null },
    fetch: send,
  });
}

function encode(message: Message): OpenAI.ChatCompletionMessageParam {
  const { role, text: content } = message;
  if (role === 'tool') return { role, content, tool_call_id: message.call.id };
  if (role === 'user' || message.calls.length === 0) return { role, content };
  const tool_calls = message.calls.map(({ id, name, arguments: given }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(given) },
  }));
  return { role, content, tool_calls };
}

/** vLLM, OpenRouter and llama.cpp each list a model's context under a name of their own. */
const listed = z.object({
  max_model_len: z.number().nullish(),
  context_length: z.number().nullish(),
  meta: z.object({ n_ctx: z.number().optional(), n_ctx_train: z.number().optional() }).nullish(),
});

function eventsOf({ choices, usage }: Record<string, unknown>): string | undefined {
  if (!Array.isArray(choices)) return undefined;
  const chunk = { usage, choices: choices.map((choice) => ({ ...choice, delta: choice.message })) };
  return `data: ${JSON.stringify(chunk)}\n\n`;
}

type Part = OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall;
type Call = { index: number; id: string | undefined; name: string; arguments: string };

/** Some servers give no index, or the same one to every call. A name after whole arguments then starts the next. */
function addPart(calls: Call[], { index, id, function: given }: Part): void {
  const piece = given?.arguments ?? '';
  let call = calls.findLast((each) => each.index === (index ?? 0));
  const isNext = call && given?.name && (id && call.id ? id !== call.id : piece && isRecord(parseJson(call.arguments)));
  if (!call || isNext) {
    call = { index: index ?? 0, id, name: '', arguments: '' };
    calls.push(call);
  }
  call.name ||= given?.name ?? '';
  call.arguments += typeof piece === 'string' ? piece : JSON.stringify(piece);
}

export const openai: Provider = {
  async chat(model, { system, messages, tools }, send) {
    const stream = await client(model, takingWholeReplies(send, eventsOf)).chat.completions.create({
      model: model.name,
      messages: [{ role: 'system', content: system }, ...messages.map(encode)],
      ...(tools.length > 0 && { tools: tools.map(asFunction) }),
      // OpenAI's newer models refuse the old name, and many other servers know only that one.
      ...(model.maxOutput && { [model.url ? 'max_tokens' : 'max_completion_tokens']: model.maxOutput }),
      stream: true,
      stream_options: { include_usage: true },
    });
    let text = '';
    let reason: string | undefined;
    let usage: OpenAI.CompletionUsage | undefined;
    const calls: Call[] = [];
    for await (const chunk of stream) {
      usage = chunk.usage ?? usage;
      const choice = chunk.choices?.[0];
      reason = choice?.finish_reason || reason;
      text += choice?.delta?.content ?? '';
      for (const part of choice?.delta?.tool_calls ?? []) addPart(calls, part);
    }
    if (!reason) throw unfinished();
    const end = ENDS[reason];
    if (!end) throw new Error(`the server ended it with "${reason}"`);
    const tokens = { promptTokens: usage?.prompt_tokens, outputTokens: usage?.completion_tokens };
    return { text, calls, end, ...tokens };
  },

  async describe(model, send) {
    const { data } = await client(model, send).models.list();
    const found = listed.safeParse(data.find(({ id }) => id === model.name) ?? (data.length === 1 && data[0])).data;
    return { context: found?.max_model_len ?? found?.context_length ?? found?.meta?.n_ctx ?? found?.meta?.n_ctx_train };
  },
};

import Anthropic from '@anthropic-ai/sdk';
import type { Effort } from '../../config/models.ts';
import { parseJson } from '../../support/json.ts';
import type { Message, Reply } from '../conversation.ts';
import { type Model, outputLimit } from '../model.ts';
import type { Provider } from './index.ts';
import { PASSIVE_CLIENT, takingWholeReplies, Unfinished } from './shared.ts';

const ENDS: Record<string, Reply['end']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refused',
};

const client = (model: Model, send: typeof fetch) =>
  new Anthropic({
    ...PASSIVE_CLIENT,
    streamIdleTimeout: null,
    baseURL: model.url?.replace(/\/v1$/, '') ?? null,
    // Without a key of ours, the client would look for one elsewhere on the machine.
    apiKey: model.key() ?? 'none',
    fetch: send,
  });

function blocksOf(message: Message): Anthropic.ContentBlockParam[] {
  const { role, text } = message;
  if (role === 'tool')
    return [{ type: 'tool_result', tool_use_id: message.call.id, content: text, is_error: message.failed }];
  if (role === 'assistant' && message.sealed) return [...message.sealed.parts] as Anthropic.ContentBlockParam[];
  const calls = role === 'assistant' ? message.calls : [];
  return [
    ...(text.trim() ? [{ type: 'text' as const, text }] : []),
    ...calls.map(({ id, name, arguments: input }) => ({ type: 'tool_use' as const, id, name, input })),
  ];
}

/** The results of one turn's calls must share one message, and no message may be empty. */
function encode(messages: Message[]): Anthropic.MessageParam[] {
  const turns: { role: 'user' | 'assistant'; content: Anthropic.ContentBlockParam[] }[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = blocksOf(message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

function eventsOf({ content, stop_reason, usage }: Record<string, unknown>): string | undefined {
  if (!Array.isArray(content) || !stop_reason) return undefined;
  return [
    { type: 'message_start', message: { usage } },
    ...content.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('');
}

function thinkingAt(effort: Effort): Pick<Anthropic.MessageCreateParams, 'thinking' | 'output_config'> {
  if (effort === 'none') return { thinking: { type: 'disabled' } };
  return { thinking: { type: 'adaptive' }, output_config: { effort: effort === 'minimal' ? 'low' : effort } };
}

/** A block as it streams in. A call's input arrives as pieces of `json`. */
type Arriving = { block: Anthropic.ContentBlock; json: string };

function addDelta(arriving: Arriving, delta: Anthropic.RawContentBlockDelta): void {
  const { block } = arriving;
  if (delta.type === 'input_json_delta') arriving.json += delta.partial_json;
  else if (delta.type === 'text_delta' && block.type === 'text') block.text += delta.text;
  else if (delta.type === 'thinking_delta' && block.type === 'thinking') block.thinking += delta.thinking;
  else if (delta.type === 'signature_delta' && block.type === 'thinking') block.signature = delta.signature;
}

/** A turn with thinking goes back block for block, except for an empty text, which the API sends and does not take. */
function contentOf(blocks: Arriving[]): Pick<Reply, 'text' | 'calls' | 'sealed'> {
  const whole = blocks
    .filter(({ block }) => block.type !== 'text' || block.text.trim())
    .map(({ block, json }) => (json ? { ...block, input: parseJson(json) } : block));
  return {
    text: blocks.map(({ block }) => (block.type === 'text' ? block.text : '')).join(''),
    calls: blocks.flatMap(({ block, json }) =>
      block.type === 'tool_use' ? { id: block.id, name: block.name, arguments: json || block.input } : [],
    ),
    sealed: whole.some(({ type }) => type === 'thinking' || type === 'redacted_thinking') ? whole : undefined,
  };
}

export const anthropic: Provider = {
  async chat(model, { system, messages, tools }, send) {
    const stream = await client(model, takingWholeReplies(send, eventsOf)).messages.create({
      model: model.name,
      system,
      messages: encode(messages),
      ...(tools.length > 0 && {
        tools: tools.map(({ schema, ...tool }) => ({ ...tool, input_schema: { ...schema } })),
      }),
      max_tokens: outputLimit(model),
      ...(model.effort && thinkingAt(model.effort)),
      stream: true,
    });
    const reply: Reply = { text: '', calls: [], end: 'complete', promptTokens: undefined, outputTokens: undefined };
    const blocks = new Map<number, Arriving>();
    for await (const event of stream) {
      if (event.type === 'message_start' && event.message.usage) {
        const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = event.message.usage;
        reply.promptTokens = input_tokens + (cache_read_input_tokens ?? 0) + (cache_creation_input_tokens ?? 0);
      } else if (event.type === 'content_block_start') {
        blocks.set(event.index, { block: event.content_block, json: '' });
      } else if (event.type === 'content_block_delta') {
        const arriving = blocks.get(event.index);
        if (arriving) addDelta(arriving, event.delta);
      } else if (event.type === 'message_delta') {
        reply.end = ENDS[event.delta.stop_reason ?? ''] ?? 'complete';
        reply.outputTokens = event.usage?.output_tokens;
      } else if (event.type === 'message_stop') {
        return { ...reply, ...contentOf([...blocks.values()]) };
      }
    }
    throw new Unfinished();
  },

  async describe(model, send) {
    const { max_input_tokens } = await client(model, send).models.retrieve(model.name);
    return { context: max_input_tokens ?? undefined };
  },
};

import type OpenAI from 'openai';
import type { Conversation, Message, Reply } from '../../conversation.ts';
import type { Model } from '../../model.ts';
import { asFunction, Reported, Unfinished } from '../shared.ts';

type Input = OpenAI.Responses.ResponseInputItem;
type Output = OpenAI.Responses.ResponseOutputItem;

/** An item with an id needs the reasoning that came before it, so a turn goes back either whole or without ids. */
function encode(message: Message): Input[] {
  const { role, text } = message;
  if (role === 'tool') return [{ type: 'function_call_output', call_id: message.call.id, output: text }];
  if (role === 'user') return [{ role, content: text }];
  if (message.sealed) return message.sealed.parts as Input[];
  const calls = message.calls.map(
    ({ id, name, arguments: given }): Input => ({
      type: 'function_call',
      call_id: id,
      name,
      arguments: JSON.stringify(given),
    }),
  );
  return text ? [{ role, content: text }, ...calls] : calls;
}

export function responseEventsOf(response: Record<string, unknown>): string | undefined {
  if (!Array.isArray(response.output)) return undefined;
  return `data: ${JSON.stringify({ type: `response.${response.status}`, response })}\n\n`;
}

function replyOf({ status, incomplete_details, usage }: OpenAI.Responses.Response, output: Output[]): Reply {
  const content = output.flatMap((item) => (item.type === 'message' ? item.content : []));
  const isRefused = incomplete_details?.reason === 'content_filter' || content.some(({ type }) => type === 'refusal');
  const thoughts = output.filter((item) => item.type === 'reasoning');
  return {
    text: content.map((part) => (part.type === 'output_text' ? part.text : '')).join(''),
    calls: output.flatMap((item) =>
      item.type === 'function_call' ? { id: item.call_id, name: item.name, arguments: item.arguments } : [],
    ),
    // Nothing is stored at OpenAI, so a thought without its content would be an id that is not found.
    sealed: thoughts.every((item) => item.encrypted_content || item.content?.length) ? output : undefined,
    end: isRefused ? 'refused' : status === 'incomplete' ? 'length' : 'complete',
    promptTokens: usage?.input_tokens,
    outputTokens: usage?.output_tokens,
  };
}

/** One turn over the Responses API, which is asked to store nothing. */
export async function respond(
  server: OpenAI,
  model: Model,
  { system, messages, tools }: Conversation,
  { encrypted }: { encrypted: boolean },
): Promise<Reply> {
  const stream = await server.responses.create({
    model: model.name,
    instructions: system,
    input: messages.flatMap(encode),
    // Strict is the default here, and would make every optional argument a required one.
    ...(tools.length > 0 && {
      tools: tools.map((tool) => ({ type: 'function' as const, ...asFunction(tool).function, strict: false })),
    }),
    ...(model.maxOutput && { max_output_tokens: model.maxOutput }),
    ...(model.effort && { reasoning: { effort: model.effort } }),
    ...(encrypted && { include: ['reasoning.encrypted_content' as const] }),
    store: false,
    stream: true,
  });
  const items: Output[] = [];
  for await (const event of stream) {
    if (event.type === 'error') throw new Reported(event);
    if (event.type === 'response.failed') throw new Reported(event.response.error ?? 'no reason given');
    if (event.type === 'response.output_item.done') items.push(event.item);
    if (event.type === 'response.completed' || event.type === 'response.incomplete')
      return replyOf(event.response, items.length > 0 ? items : event.response.output);
  }
  throw new Unfinished();
}

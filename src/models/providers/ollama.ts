import { Ollama, type Message as OllamaMessage } from 'ollama/browser';
import type { Effort } from '../../config/models.ts';
import { isTooDeep, TOO_DEEP } from '../../support/json.ts';
import type { Message, RawCall } from '../conversation.ts';
import { type Model, outputLimit } from '../model.ts';
import type { Provider } from './index.ts';
import { asFunction, Unfinished } from './shared.ts';

const FIRST_TO_REFUSE_LONG_PROMPTS = '0.12.6';

const THINK = {
  none: false,
  minimal: 'low',
  low: 'low',
  medium: 'medium',
  high: 'high',
  xhigh: 'high',
  max: 'high',
} as const satisfies Record<Effort, unknown>;

function client(model: Model, send: typeof fetch): Ollama {
  const key = model.key();
  const host = model.url?.replace(/\/(v1|api)$/, '') ?? '';
  return new Ollama({ host, fetch: send, headers: key ? { Authorization: `Bearer ${key}` } : {} });
}

function checkedLine(line: string): string {
  if (isTooDeep(line)) throw new Error(`it ${TOO_DEEP}`);
  return `${JSON.stringify(JSON.parse(line))}\n`;
}

/** The client would print a line that is not JSON and go on without it, which leaves a hole in the reply. */
const refusingBadLines =
  (send: typeof fetch): typeof fetch =>
  async (url, init) => {
    const { body } = await send(url, init);
    let rest = '';
    const checked = new TransformStream<string, string>({
      transform(text, stream) {
        const lines = (rest + text).split('\n');
        rest = lines.pop() ?? '';
        for (const line of lines.filter((each) => each.trim())) stream.enqueue(checkedLine(line));
      },
      flush: (stream) => void (rest.trim() && stream.enqueue(checkedLine(rest))),
    });
    return new Response(
      body?.pipeThrough(new TextDecoderStream()).pipeThrough(checked).pipeThrough(new TextEncoderStream()),
    );
  };

function encode(message: Message): OllamaMessage & { tool_call_id?: string } {
  const { role, text: content } = message;
  if (role === 'tool') return { role, content, tool_name: message.call.name, tool_call_id: message.call.id };
  if (role === 'user') return { role, content };
  const { calls, reasoning } = message;
  const tool_calls = calls.map(({ id, name, arguments: given }) => ({ id, function: { name, arguments: given } }));
  return {
    role,
    content,
    ...(reasoning?.text && { thinking: reasoning.text }),
    ...(calls.length > 0 && { tool_calls }),
  };
}

export const ollama: Provider = {
  async chat(model, { system, messages, tools }, send) {
    const request = {
      model: model.name,
      messages: [{ role: 'system', content: system }, ...messages.map(encode)],
      ...(tools.length > 0 && { tools: tools.map(asFunction) }),
      ...(model.effort && { think: THINK[model.effort] }),
      options: { num_ctx: model.context, num_predict: outputLimit(model) },
      truncate: false,
      shift: false,
      stream: true as const,
    };
    let [text, thinking] = ['', ''];
    const calls: RawCall[] = [];
    for await (const chunk of await client(model, refusingBadLines(send)).chat(request)) {
      text += chunk.message?.content ?? '';
      thinking += chunk.message?.thinking ?? '';
      for (const call of chunk.message?.tool_calls ?? [])
        calls.push({ ...call.function, id: 'id' in call ? String(call.id) : undefined });
      if (!chunk.done) continue;
      const end = chunk.done_reason === 'length' ? 'length' : 'complete';
      const reasoning = thinking ? { text: thinking } : undefined;
      return { text, calls, reasoning, end, promptTokens: chunk.prompt_eval_count, outputTokens: chunk.eval_count };
    }
    throw new Unfinished();
  },

  async describe(model, send) {
    const server = client(model, send);
    const { capabilities, model_info } = await server.show({ model: model.name });
    const { version } = await server.version();
    const loaded = (await server.ps()).models?.find(({ name }) => [model.name, `${model.name}:latest`].includes(name));
    const [, trained] = Object.entries(model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key)) ?? [];
    // A build from source calls itself 0.0.0.
    const isOld =
      version !== '0.0.0' && version.localeCompare(FIRST_TO_REFUSE_LONG_PROMPTS, 'en', { numeric: true }) < 0;
    return {
      context: typeof trained === 'number' ? trained : undefined,
      tools: capabilities?.includes('tools'),
      cpuShare: loaded && 1 - (loaded.size_vram ?? 0) / loaded.size,
      outdated: isOld ? version : undefined,
    };
  },
};

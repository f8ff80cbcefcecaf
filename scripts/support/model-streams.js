const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
const jsonOf = ({ arguments: given = {} }) => (typeof given === 'string' ? given : JSON.stringify(given));
const line = (value) => `${JSON.stringify(value)}\n`;
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, value) => `event: ${type}\n${data({ type, ...value })}`;
const choice = (delta, finish_reason = null) => data({ choices: [{ index: 0, delta, finish_reason }] });
const textOf = (content) =>
  Array.isArray(content) ? content.map((block) => block.text ?? block.content ?? '').join('\n') : (content ?? '');

/** For each provider: how a request is read, and a reply's `body`, its proper `end` and an `error` in its place. */
export const PROTOCOLS = {
  '/api/chat': {
    provider: 'ollama',
    type: 'application/x-ndjson',
    body: ({ text, calls }) => [
      ...halves(text).map((content) => line({ message: { role: 'assistant', content }, done: false })),
      ...calls.map(({ id, ...call }) =>
        line({ message: { role: 'assistant', content: '', tool_calls: [{ id, function: call }] }, done: false }),
      ),
    ],
    end: ({ finish, usage }) => [
      line({ done: true, done_reason: finish ?? 'stop', prompt_eval_count: usage.input, eval_count: usage.output }),
    ],
    error: (message) => ({ error: message }),
    frame: line,
  },
  '/v1/chat/completions': {
    provider: 'openai',
    type: 'text/event-stream',
    body: ({ text, calls }) => [
      ': keep-alive\n\n',
      ...halves(text).map((content) => choice({ content })),
      ...calls.flatMap((call, index) => [
        choice({ tool_calls: [{ index, id: call.id, type: 'function', function: { name: call.name } }] }),
        ...halves(jsonOf(call)).map((part) => choice({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
    ],
    end: ({ calls, finish, usage }) => [
      choice({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
      data({ choices: [], usage: { prompt_tokens: usage.input, completion_tokens: usage.output } }),
      'data: [DONE]\n\n',
    ],
    error: (message) => ({ error: { message } }),
    frame: data,
  },
  '/v1/messages': {
    provider: 'anthropic',
    type: 'text/event-stream',
    body: ({ text, calls, usage }) => [
      event('message_start', { message: { role: 'assistant', content: [], usage: { input_tokens: usage.input } } }),
      ...[
        [{ type: 'text', text: '' }, halves(text).map((part) => ({ type: 'text_delta', text: part }))],
        ...calls.map((call) => [
          { type: 'tool_use', id: call.id, name: call.name, input: {} },
          halves(jsonOf(call)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
        ]),
      ].flatMap(([content_block, deltas], index) => [
        event('content_block_start', { index, content_block }),
        ...deltas.map((delta) => event('content_block_delta', { index, delta })),
        event('content_block_stop', { index }),
      ]),
    ],
    end: ({ calls, finish, usage }) => [
      event('message_delta', {
        delta: {
          stop_reason: finish === 'length' ? 'max_tokens' : (finish ?? (calls.length ? 'tool_use' : 'end_turn')),
        },
        usage: { output_tokens: usage.output },
      }),
      event('message_stop'),
    ],
    error: (message) => ({ type: 'error', error: { type: 'api_error', message } }),
    frame: (value) => event('error', value),
  },
};

/** The same view of a request, whichever provider's it is. */
export function readRequest(body) {
  const texts = [body.system, ...body.messages.map(({ content }) => content)].filter(Boolean).map(textOf);
  return {
    tools: (body.tools ?? []).map((tool) => tool.name ?? tool.function.name),
    text: texts.join('\n'),
    last: texts.at(-1),
    turn: body.messages.filter(({ role }) => role === 'assistant').length + 1,
  };
}

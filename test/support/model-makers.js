import { createHash } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { onTestFinished } from 'vitest';
import { listening } from './services.js';

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, value) => `event: ${type}\n${data({ type, ...value })}`;
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const sign = (...parts) => createHash('sha256').update(JSON.stringify(parts)).digest('base64');
const repliesIn = (messages) => messages.filter(({ role }) => role === 'assistant');

class Refusal extends Error {}

function demand(holds, words) {
  if (!holds) throw new Refusal(words);
}

/** A Chat Completions stream: `deltas` of reasoning, then the text and the calls. `extra` goes with the first call. */
function completion({ text, calls }, deltas, extra) {
  const choice = (delta, finish_reason = null) => data({ choices: [{ index: 0, delta, finish_reason }] });
  const tool_calls = calls.map(({ id, name, arguments: given }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(given) },
    ...(index === 0 && extra),
  }));
  return [
    ...[...deltas, { content: text }, ...tool_calls.map((call) => ({ tool_calls: [call] }))].map((each) =>
      choice(each),
    ),
    choice({}, calls.length > 0 ? 'tool_calls' : 'stop'),
    'data: [DONE]\n\n',
  ];
}

// openai/openai-node, resources/chat/completions: `max_tokens` "is not compatible with o-series models".
function refuseOldLimit(body) {
  demand(
    !('max_tokens' in body),
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
  );
}

function responses(body, { text, calls, thought }, issued) {
  demand(!('messages' in body || 'max_tokens' in body || 'reasoning_effort' in body), 'Unsupported parameter.');
  // openai/openai-node, resources/responses: a FunctionTool is flat, and `strict` defaults to true.
  for (const tool of body.tools ?? []) demand(tool.name && tool.strict === false, 'Invalid schema for function.');
  for (const [index, item] of body.input.entries()) {
    // The same file, on `include`: with `store: false`, reasoning can go back only as `encrypted_content`.
    if (item.type === 'reasoning')
      demand(item.encrypted_content === sign(item.id), `Item with id '${item.id}' not found.`);
    // The same file, on ResponseReasoningItem: include these items in `input`. The words are the service's own.
    const thoughtId = item.type !== 'reasoning' && item.id?.replace(/^\w+?_(\d+).*/, 'rs_$1');
    if (thoughtId)
      demand(
        body.input.slice(0, index).some(({ id }) => id === thoughtId),
        `Item '${item.id}' was provided without its required 'reasoning' item: '${thoughtId}'.`,
      );
    if (item.type === 'function_call_output')
      demand(
        body.input.slice(0, index).some(({ call_id }) => call_id === item.call_id),
        'No tool call found for function call output.',
      );
  }
  const id = `rs_${issued.push(thought)}`;
  const content = [{ type: 'output_text', text, annotations: [] }];
  const output = [
    { type: 'reasoning', id, summary: [], encrypted_content: sign(id) },
    ...(text ? [{ type: 'message', id: `msg_${issued.length}`, role: 'assistant', phase: 'commentary', content }] : []),
    ...calls.map(({ id: call_id, name, arguments: given }, index) => ({
      type: 'function_call',
      id: `fc_${issued.length}_${index}`,
      call_id,
      name,
      arguments: JSON.stringify(given),
    })),
  ];
  return [
    ...output.map((item) => event('response.output_item.done', { item })),
    event('response.completed', { response: { status: 'completed', output, usage: { output_tokens: 30 } } }),
  ];
}

/**
 * Each maker's routes. A route throws where the maker's service answers 400, and otherwise gives the stream of a reply
 * that reasons first. `issued` is the server's memory.
 */
const MAKERS = {
  'OpenAI, newest': {
    provider: 'openai',
    '/v1/responses': responses,
    '/v1/chat/completions'(body, reply) {
      refuseOldLimit(body);
      // openai/openai-openapi#541, and developers.openai.com/api/docs/guides/reasoning.
      demand(
        !body.tools || body.reasoning_effort === 'none',
        `Function tools with reasoning_effort are not supported for ${body.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
      );
      return completion(reply, []);
    },
  },

  'OpenAI o-series on Azure': {
    provider: 'openai',
    path: '/openai/v1',
    '/openai/v1/chat/completions'(body, reply) {
      refuseOldLimit(body);
      for (const message of body.messages)
        demand(!('reasoning_content' in message || 'reasoning_details' in message), 'Unknown parameter.');
      return completion(reply, []);
    },
  },

  // ai.google.dev/gemini-api/docs/thought-signatures: the first call of each step must bring its signature back.
  Gemini: {
    provider: 'openai',
    path: '/v1beta/openai',
    errorOf: (message) => [{ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }],
    '/v1beta/openai/chat/completions'({ messages }, reply) {
      for (const [call] of repliesIn(messages).map(({ tool_calls }) => tool_calls ?? [])) {
        const signature = call?.extra_content?.google?.thought_signature;
        demand(
          !call || [sign(call.id), 'skip_thought_signature_validator'].includes(signature),
          'Function call is missing a thought_signature in functionCall parts.',
        );
      }
      return completion(reply, [], { extra_content: { google: { thought_signature: sign(reply.calls[0]?.id) } } });
    },
  },

  // api-docs.deepseek.com/guides/thinking_mode: with tools, every earlier reply must bring `reasoning_content` back.
  DeepSeek: {
    provider: 'openai',
    '/v1/chat/completions'({ messages, tools }, reply) {
      demand(
        !tools || repliesIn(messages).every(({ reasoning_content }) => typeof reasoning_content === 'string'),
        'The reasoning_content in the thinking mode must be passed back to the API.',
      );
      return completion(
        reply,
        halves(reply.thought).map((reasoning_content) => ({ reasoning_content })),
      );
    },
  },

  // openrouter.ai/docs/use-cases/reasoning-tokens, "Preserving Reasoning Blocks": the same blocks in the same order.
  'Gemini behind OpenRouter': {
    provider: 'openai',
    path: '/api/v1',
    '/api/v1/chat/completions'({ messages }, reply) {
      const format = 'google-gemini-v1';
      const encrypted = (id) => ({ type: 'reasoning.encrypted', id, data: sign(id), format, index: 0 });
      for (const { tool_calls, reasoning_details: [first, second, ...more] = [] } of repliesIn(messages))
        demand(
          !tool_calls || (first?.text && isDeepStrictEqual(second, encrypted(tool_calls[0].id)) && more.length === 0),
          'Gemini models require OpenRouter reasoning details to be preserved in each request.',
        );
      const texts = halves(reply.thought).map((text) => ({ type: 'reasoning.text', text, format, index: 0 }));
      return completion(
        reply,
        [...texts, encrypted(reply.calls[0]?.id)].map((piece) => ({
          reasoning: piece.text,
          reasoning_details: [piece],
        })),
      );
    },
  },

  // The same page, with Anthropic's rule below.
  'Claude behind OpenRouter': {
    provider: 'openai',
    path: '/api/v1',
    '/api/v1/chat/completions'({ messages, tools }, reply) {
      for (const [index, { reasoning_details = [] }] of messages.entries())
        for (const { text, signature } of reasoning_details)
          demand(signature === sign(tools, messages.slice(0, index), text), 'Invalid `signature` in `thinking` block.');
      const pieces = [
        ...halves(reply.thought).map((text) => ({ text })),
        { signature: sign(tools, messages, reply.thought) },
      ];
      const shared = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
      return completion(
        reply,
        pieces.map((piece) => ({ reasoning_details: [{ ...shared, ...piece }] })),
      );
    },
  },

  // platform.claude.com/docs/build-with-claude/preserved-thinking: a block holds only while `system`, `tools` and all
  // the messages before it are unchanged.
  Anthropic: {
    provider: 'anthropic',
    errorOf: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
    '/v1/messages'({ system, tools, messages }, { text, calls, thought }) {
      for (const [index, { content }] of messages.entries()) {
        for (const block of content) {
          demand(block.type !== 'text' || block.text, 'text content blocks must be non-empty');
          demand(
            block.type !== 'thinking' ||
              block.signature === sign(system, tools, messages.slice(0, index), block.thinking),
            `messages.${index}.content.0: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`,
          );
        }
      }
      const signature = { type: 'signature_delta', signature: sign(system, tools, messages, thought) };
      const blocks = [
        [
          { type: 'thinking', thinking: '', signature: '' },
          [...halves(thought).map((thinking) => ({ type: 'thinking_delta', thinking })), signature],
        ],
        [{ type: 'text', text: '' }, [{ type: 'text_delta', text }]],
        ...calls.map(({ id, name, arguments: given }) => [
          { type: 'tool_use', id, name, input: {} },
          halves(JSON.stringify(given)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
        ]),
      ];
      return [
        event('message_start', { message: {} }),
        ...blocks.flatMap(([content_block, deltas], index) => [
          event('content_block_start', { index, content_block }),
          ...deltas.map((delta) => event('content_block_delta', { index, delta })),
        ]),
        event('message_delta', { delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 30 } }),
        event('message_stop'),
      ];
    },
  },

  // ollama/ollama, api/types.go: reasoning is a message's `thinking`, and a call's `arguments` are an object.
  Ollama: {
    provider: 'ollama',
    errorOf: (error) => ({ error }),
    '/api/chat'({ messages }, { text, calls, thought }) {
      for (const call of messages.flatMap(({ tool_calls }) => tool_calls ?? []))
        demand(typeof call.function.arguments === 'object', 'cannot unmarshal string into Go struct field');
      const tool_calls = calls.map(({ id, ...call }) => ({ id, function: call }));
      return [
        ...halves(thought).map((thinking) => ({ message: { thinking } })),
        { message: { content: text, tool_calls } },
        { done: true, done_reason: 'stop', eval_count: 30 },
      ].map((line) => `${JSON.stringify(line)}\n`);
    },
  },
};

export const MAKER_NAMES = Object.keys(MAKERS);

/**
 * A server that refuses what one maker's service refuses. `script(body, number)` gives each reply as
 * `{ text, calls, thought }`; `number` counts the requests that were accepted, from 0.
 */
export async function strictModel(name, script) {
  const maker = MAKERS[name];
  const { provider, path = '', errorOf = (message) => ({ error: { message, type: 'invalid_request_error' } }) } = maker;
  const [accepted, refused, issued] = [[], [], []];
  const server = await listening(async (request, response) => {
    const route = maker[request.url];
    if (!route) return response.writeHead(404).end('{}');
    const body = await json(request);
    const number = accepted.length;
    const { text = '', calls = [], thought = `Thought ${number}.` } = script(body, number);
    const reply = { text, thought, calls: calls.map((call, index) => ({ id: `call_${number}_${index}`, ...call })) };
    try {
      const stream = route(body, reply, issued).join('');
      accepted.push(body);
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream);
    } catch (error) {
      refused.push(error.message);
      response.writeHead(error instanceof Refusal ? 400 : 501).end(JSON.stringify(errorOf(error.message)));
    }
  });
  onTestFinished(server.close);
  return { accepted, refused, entry: { provider, model: 'reasoner', url: server.url + path } };
}

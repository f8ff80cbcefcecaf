import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { argumentsOf } from '../../src/models/conversation.ts';
import { recoverCalls } from '../../src/models/recover.ts';

const text = { type: 'string' };
const TOOLS = Object.entries({
  read_file: { path: text },
  write_file: { path: text, content: text },
  terminal: { command: text },
  emit_qa_verdict: { verdict: text, summary: text, items: { type: 'array' } },
}).map(([name, properties]) => ({ name, description: '', schema: { type: 'object', properties } }));

const callsIn = (reply) =>
  recoverCalls(reply, TOOLS).calls.map((call) => ({ name: call.name, arguments: argumentsOf(call) }));

const CASES = readFileSync(new URL('tool-call-texts.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test('there are twenty model-labelled texts', () => expect(CASES).toHaveLength(20));

test.each(CASES)('$name', ({ text, calls }) => expect(callsIn(text)).toEqual(calls));

const LIST = { name: 'terminal', arguments: { command: 'ls' } };
const JSON_CALL = JSON.stringify(LIST);

test.each([
  '<function=terminal>{"command": "ls"}</function>',
  `<|python_tag|>${JSON_CALL}<|eom_id|>`,
  '<tool_call>terminal\n<arg_key>command</arg_key>\n<arg_value>ls</arg_value>\n</tool_call>',
  '<｜tool▁call▁begin｜>terminal<｜tool▁sep｜>{"command": "ls"}<｜tool▁call▁end｜>',
  '[TOOL_CALLS]terminal{"command": "ls"}',
  '<function=terminal>\r\n<parameter=command>\r\nls\r\n</parameter>\r\n</function>',
  `{"tool_calls": [{"type": "function", "function": ${JSON_CALL}}]}`,
  `Sure: ${JSON_CALL}`,
  `[THINK]${JSON_CALL}[/THINK]${JSON_CALL}`,
  `Perhaps {"name": "terminal", "arguments": {\n</think>\n${JSON_CALL}`,
])('finds the call in %j', (reply) => expect(callsIn(reply)).toEqual([LIST]));

test.each([
  `I could send ${JSON_CALL}, but I will not.`,
  `A call looks like \`${JSON_CALL}\`.`,
  `<think>Perhaps ${JSON_CALL}`,
  '{"name": "terminal", "description": "Runs a command.", "parameters": {"type": "object"}}',
  `{"example": ${JSON_CALL}}`,
  `${JSON_CALL}\n{"name": "terminal", "arguments": {"command": "rm`,
  `<function=write_file>\n<parameter=content>\n${JSON_CALL}\n`,
])('finds none in %j', (reply) => expect(callsIn(reply)).toEqual([]));

test('a tagged value is JSON only where the tool wants no text', () => {
  const reply =
    '<function=emit_qa_verdict><parameter=summary>12</parameter><parameter=items>[1]</parameter></function>';
  expect(callsIn(reply)[0].arguments).toEqual({ summary: '12', items: [1] });
});

const PIECES = [
  '<think>',
  '</think>',
  '</tool_call>',
  '```',
  '"',
  '\\',
  '{',
  '}',
  '\n',
  '<function=terminal></function>',
  JSON_CALL,
];

test('a call comes back whole whatever it holds, and no part of one is a call', () => {
  const property = fc.property(fc.array(fc.constantFrom(...PIECES)), fc.nat(), (pieces, at) => {
    const call = { name: 'write_file', arguments: { path: 'a', content: pieces.join('') } };
    const reply = JSON.stringify(call);
    expect(callsIn(`<tool_call>\n${reply}\n</tool_call>`)).toEqual([call]);
    expect(callsIn(reply.slice(0, at % reply.length))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(['{"', '{"a":1}', '<function=terminal><parameter=a>', '<tool_call>a', '{"\n</think>'])(
  'gets through a long run of %j',
  (piece) => expect(callsIn(piece.repeat(5000))).toEqual([]),
);

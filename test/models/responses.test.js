import { expect, onTestFinished, test } from 'vitest';
import { loopWith } from '../support/model-loop.js';
import { listening } from '../support/services.js';

const finish = { type: 'function_call', call_id: 'c', name: 'finish', arguments: '{"summary":"done"}' };
const read = { ...finish, name: 'read_file', arguments: '{"path":"a.js"}' };
const ended = (status, more) => ({ type: `response.${status}`, response: { status, output: [read], ...more } });
const completed = [ended('completed', { output: [finish] })];

/** A server with only the Responses API. Each answer is a list of events, or the words of a refusal. */
async function run(...answers) {
  const bodies = [];
  const server = await listening(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const answer = request.url === '/v1/responses' ? answers[bodies.push(body) - 1] : 'Only supported in v1/responses.';
    if (typeof answer === 'string') return response.writeHead(400).end(JSON.stringify({ error: { message: answer } }));
    response.writeHead(200, { 'content-type': 'text/event-stream', 'retry-after-ms': '0' });
    response.end(answer.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  onTestFinished(server.close);
  return { ...(await loopWith({ provider: 'openai', model: 'm', url: server.url })), bodies };
}

test.each([
  ['a stream that stops', [{ type: 'response.output_item.done', item: read }]],
  ['an error event', [{ type: 'error', code: 'server_error', message: 'Sorry.' }]],
  ['a long failure', [ended('failed', { error: { code: 'server_error' }, instructions: 'a'.repeat(20_000) })]],
  ['a reply cut by the output limit', [ended('incomplete', { incomplete_details: { reason: 'max_output_tokens' } })]],
])('nothing runs from %s, and the model is asked again', async (_, events) => {
  expect(await run(events, completed)).toMatchObject({ result: 'done', ran: [] });
});

test('a failure that the request caused is given in its words, at once', async () => {
  const outcome = await run([ended('failed', { error: { code: 'invalid_prompt', message: 'It was flagged.' } })]);
  expect(outcome).toMatchObject({
    origin: 'infra',
    message: expect.stringContaining('flagged'),
    bodies: { length: 1 },
  });
});

test('a model that does not reason is not asked for its reasoning again', async () => {
  const { result, bodies } = await run('Encrypted content is not supported with this model.', completed);
  expect([result, ...bodies.map((body) => body.includes('encrypted'))]).toEqual(['done', true, false]);
});

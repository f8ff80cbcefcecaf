import { createServer } from 'node:http';
import { connect, createServer as createNetServer } from 'node:net';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loopWith, PROVIDERS } from '../support/model-loop.js';
import { call, scriptedModel } from '../support/scripted-model.js';

const done = call('finish', { summary: 'done' });
const KEY = ['test', 'key', 'q7Lm2Zp9Xw4R'].join('-');

describe.each(PROVIDERS)('%s', (provider) => {
  async function run(script, options, entry) {
    const server = await scriptedModel(script);
    return { ...(await loopWith({ ...server.entry(provider), ...entry }, options)), requests: server.requests };
  }
  const infra = (words) => ({ status: 'failed', origin: 'infra', message: expect.stringMatching(words), ran: [] });

  test('runs calls in order and sends each result back under its id', async () => {
    const calls = ['a.js', 'b.js'].map((path) => ({ name: 'read_file', arguments: { path } }));
    const { requests, ...outcome } = await run([{ text: 'Reading.', calls }, done]);
    expect(outcome).toMatchObject({ status: 'closed', result: 'done', ran: ['a.js', 'b.js'] });
    expect(requests[0].tools).toEqual(['read_file', 'finish']);
    expect(requests[1].text).toMatch(/The instructions.*The assignment.*a\.js: the file.*b\.js: the file/s);
    expect(JSON.stringify(requests[1].body).match(/call_1_1/g)).toHaveLength(2);
  });

  test('joins lines and characters that are split between chunks', async () => {
    const outcome = await run([{ ...call('finish', { summary: 'fertig ✓ 完了' }), split: true }]);
    expect(outcome.result).toBe('fertig ✓ 完了');
  });

  test.each([{ silent: true }, { ...done, stall: true }])('a silent server is infra: %j', async (step) => {
    expect(await run([step], { silenceMs: 300 })).toMatchObject(infra(/silent for 300 ms/));
  });

  const reads = call('read_file', { path: 'a.js' });
  const PASSING = [
    ...[408, 500, 502, 504].map((status) => ({ status, error: 'the runner died' })),
    { ...reads, error: 'the runner died' },
    { status: 200, error: 'the runner died' },
    { ...reads, cut: 'end' },
    { ...reads, cut: 'reset' },
  ];

  test.each(PASSING)('nothing runs from a failed reply, which is asked for five times: %j', async (step) => {
    expect(await run([step, done])).toMatchObject({ status: 'closed', ran: [] });
    const never = await run(() => step);
    expect(never).toMatchObject({ ...infra(step.cut ? /cut short/ : /the runner died/), requests: { length: 5 } });
  });

  test.each([400, 401, 404, 501])('status %i is infra at once, in the words of the provider', async (status) => {
    expect(await run([{ status, error: 'not so' }, done])).toMatchObject(infra(`status ${status}: not so`));
  });

  test('a refused connection is infra', async () => {
    const server = await scriptedModel([]);
    await server.close();
    expect(await loopWith(server.entry(provider))).toMatchObject(infra(/cannot be reached.*ECONNREFUSED/));
  });

  test('a page that is no stream, and an empty reply, are infra', async () => {
    expect(await run([{ raw: '<html>Sign in</html>' }])).toMatchObject(infra(/unreadable/));
    expect(await run([{ usage: { output: 0 } }])).toMatchObject(infra(/empty reply/));
  });

  test('the time-out measures silence, not duration', async () => {
    const calls = [1, 2, 3, 4, 5].map((number) => ({ name: 'read_file', arguments: { path: `${number}.js` } }));
    const step = { calls: provider === 'ollama' ? [...calls, ...calls, ...calls, ...calls] : calls, pauseMs: 80 };
    expect((await run([step, done], { silenceMs: 1400 })).status).toBe('closed');
  });

  test("no client's own time-out fires while headers are awaited", async () => {
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => {
      vi.useRealTimers();
      setGlobalDispatcher(usual);
    });
    const late = () => vi.advanceTimersByTimeAsync(700_000).then(() => done);
    expect((await run([late], { silenceMs: 900_000 })).status).toBe('closed');
  });

  test('429 and overload are retried as asked, a bounded number of times', async () => {
    const busy = (status, headers) => ({ status, error: 'slow down', headers });
    const script = [busy(429, { 'retry-after-ms': '5' }), busy(529, { 'retry-after': '0' }), done];
    const outcome = await run(script);
    expect(outcome.status).toBe('closed');
    expect(outcome.events.filter(({ type }) => type === 'notice')).toHaveLength(2);
    const never = await run(() => busy(503, { 'retry-after': new Date(0).toUTCString() }));
    expect(never).toMatchObject(infra(/slow down/));
    expect(never.requests).toHaveLength(5);
  });

  test.each([
    { error: 'insufficient_quota', headers: { 'retry-after': '0' } },
    { error: 'no', headers: { 'retry-after': '0', 'x-should-retry': 'false' } },
    { error: 'tomorrow', headers: { 'retry-after': '86400' } },
  ])('a 429 that waiting will not cure is not retried: %j', async (step) => {
    expect(await run([{ status: 429, ...step }, done])).toMatchObject(infra(/status 429/));
  });

  test('a reply cut by the output limit is never run', async () => {
    const outcome = await run(() => ({ ...call('read_file', { path: 'a.js' }), finish: 'length' }));
    expect(outcome).toMatchObject({ origin: 'model', ran: [], message: expect.stringMatching(/output limit/) });
  });

  test('with arguments cut short nothing runs, not even a whole call beside them', async () => {
    const calls = ['{"path": "a.js"}', '{"path": "b.js"'].map((given) => ({ name: 'read_file', arguments: given }));
    const outcome = await run([{ calls }, done]);
    expect(outcome).toMatchObject({ status: 'closed', ran: [] });
    expect(outcome.requests[1].last).toMatch(/nothing was run/);
  });

  test('a prompt twice the context is never sent', async () => {
    const outcome = await run([done], { prompt: 'a word '.repeat(4096) }, { context: 4096 });
    expect(outcome).toMatchObject({ ...infra(/context of .* is 4096/), requests: [] });
  });

  test('no verdict comes from a prompt that the server cut', async () => {
    const outcome = await run([{ ...done, usage: { input: 2050 } }], { prompt: 'a word '.repeat(4096) });
    expect(outcome).toMatchObject(infra(/cut the prompt to 2050 tokens/));
  });

  test('the key goes in a header alone, and no error or event shows it', async () => {
    const script = [call('read_file', { path: KEY }), { status: 401, error: `bad key ${KEY}` }];
    const { requests, ran: _, ...shown } = await run(script, { env: { MY_KEY: KEY } }, { key_env: 'MY_KEY' });
    expect(requests[0].headers['x-api-key'] ?? requests[0].headers.authorization).toContain(KEY);
    expect(JSON.stringify([shown, requests.map(({ body }) => body)])).not.toContain(KEY);
    expect(shown.message).toContain('bad key [key]');
  });

  test("a maker's key is not sent to another server", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN']) vi.stubEnv(name, KEY);
    const { requests } = await run([done], { env: { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY } });
    expect(JSON.stringify(requests[0].headers)).not.toContain(KEY);
  });

  test('a redirect is not followed', async () => {
    const elsewhere = await scriptedModel([done]);
    const server = createServer((request, response) =>
      response.writeHead(307, { location: elsewhere.url + request.url }).end(),
    );
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const outcome = await loopWith({ provider, model: 'm', url: `http://127.0.0.1:${server.address().port}` });
    expect(outcome).toMatchObject(infra(/status 307/));
    expect(elsewhere.requests).toEqual([]);
  });
});

test('a dropped connection is tried again, and is not taken for a server that is down', async () => {
  const model = await scriptedModel([done]);
  let connections = 0;
  const server = createNetServer((socket) => {
    if (connections++ === 0) socket.once('data', () => socket.resetAndDestroy());
    else socket.pipe(connect(new URL(model.url).port, '127.0.0.1')).pipe(socket);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const { status, events } = await loopWith({ ...model.entry(), url: `http://127.0.0.1:${server.address().port}` });
  expect([status, events[0].text]).toEqual(['closed', expect.stringMatching(/dropped the connection.*trying again/)]);
});

test('Ollama is told the context, and neither to trim nor to shift', async () => {
  const server = await scriptedModel([done]);
  await loopWith({ ...server.entry('ollama'), context: 8192 });
  expect(server.requests[0].body).toMatchObject({ truncate: false, shift: false, options: { num_ctx: 8192 } });
});

test("a damaged line in Ollama's stream leaves no hole in a reply", async () => {
  const server = await scriptedModel([
    { raw: '{"message": {"content": "a"}}\n{"mess\n{"done": true, "eval_count": 2}\n' },
  ]);
  expect(await loopWith(server.entry('ollama'))).toMatchObject({
    origin: 'infra',
    message: expect.stringMatching(/unreadable/),
  });
});

test("Ollama's failure to parse a call is a bad turn, not an outage", async () => {
  const server = await scriptedModel([{ status: 500, error: 'error parsing tool call: raw="{"' }, done]);
  expect((await loopWith(server.entry('ollama'))).status).toBe('closed');
});

test('an `error:` line before [DONE] is infra, never an empty answer', async () => {
  const server = await scriptedModel([{ raw: 'error: {"message": "too long"}\n\ndata: [DONE]\n\n' }, done]);
  const outcome = await loopWith(server.entry('openai'));
  expect(outcome).toMatchObject({ origin: 'infra', message: expect.stringMatching(/an error: too long/) });
});

describe('a plain server', () => {
  const finish = { name: 'finish', arguments: '{"summary": "done"}' };

  test.each([
    ['openai', { choices: [{ message: { tool_calls: [{ function: finish }] }, finish_reason: 'tool_calls' }] }],
    [
      'anthropic',
      { content: [{ type: 'tool_use', name: 'finish', input: { summary: 'done' } }], stop_reason: 'tool_use' },
    ],
  ])('for %s may send its whole reply as JSON', async (provider, whole) => {
    const server = createServer((_, response) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(whole)),
    );
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}`;
    expect(await loopWith({ provider, model: 'plain', url })).toMatchObject({ status: 'closed', result: 'done' });
  });

  test.each([0, undefined])('may give every call the index %s', async (index) => {
    const parts = [{ name: 'read_file', arguments: '{"path":' }, { arguments: '"a.js"}' }, finish];
    const choices = [
      ...parts.map((part) => ({ delta: { tool_calls: [{ index, function: part }] } })),
      { finish_reason: 'stop' },
    ];
    const raw = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join('');
    const server = await scriptedModel([{ raw }]);
    expect(await loopWith(server.entry('openai'))).toMatchObject({ result: 'done', ran: ['a.js'] });
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRepoConfig } from '../../src/config/parse-repo-config.ts';
import { tokenBudget } from '../../src/models/budget.ts';
import { estimateTokens, fit } from '../../src/models/context.ts';
import { modelFor } from '../../src/models/model.ts';
import { loopWith } from '../support/model-loop.js';
import { call, scriptedModel } from '../support/scripted-model.js';

const done = call('finish', { summary: 'done' });
const read = (path = 'a.js') => call('read_file', { path });

async function run(script, options, entry) {
  const server = await scriptedModel(script);
  return { ...(await loopWith({ ...server.entry(), ...entry }, options)), requests: server.requests };
}

test('a refused closing call, bad arguments and an unknown tool go back as tool errors', async () => {
  const script = [call('finish', { summary: 'early' }), call('read_file', { path: 3 }), call('send'), done];
  const { result, requests } = await run(script);
  expect(result).toBe('done');
  expect(requests.slice(1).map(({ last }) => last)).toEqual([
    'Error: tests are red',
    expect.stringMatching(/do not fit read_file.*path/s),
    expect.stringContaining('no tool "send"'),
  ]);
});

test('of a verdict drafted while thinking and one after it, only the second counts', async () => {
  const said = (summary) => JSON.stringify({ name: 'finish', arguments: { summary } });
  expect((await run([{ text: `<think>${said('draft')}</think>${said('final')}` }])).result).toBe('final');
});

test('text is searched for calls only when there are no native ones', async () => {
  const text = JSON.stringify(read('text.js').calls[0]);
  expect((await run([{ ...read('native.js'), text }, { text }, done])).ran).toEqual(['native.js', 'text.js']);
});

test('a model that stops is reminded once, and then it is the fault of the model', async () => {
  const { origin, requests } = await run(() => ({ text: 'All done.' }));
  expect([origin, requests.length]).toEqual(['model', 2]);
  expect(requests[1].last).toContain('calling finish');
});

test('the turn limit ends a model that never closes', async () => {
  expect(await run(() => read(), { maxTurns: 3 })).toMatchObject({ origin: 'model', ran: { length: 3 } });
});

test('one budget covers several loops, and is reported as it is spent', async () => {
  const totals = [];
  const budget = tokenBudget(300, 50, (_, total) => void totals.push(total));
  const usage = { input: 90, output: 10 };
  expect((await run([{ ...done, usage }], { budget })).status).toBe('closed');
  expect(await run(() => ({ ...read(), usage }), { budget })).toMatchObject({ origin: 'policy' });
  expect(totals).toEqual([150, 250, 350]);
});

test('a server that counts nothing still spends the budget', async () => {
  const budget = tokenBudget(10_000);
  await run([{ ...done, usage: { input: undefined, output: undefined } }], { budget });
  expect(budget.spent()).toBeGreaterThan(50);
});

test('a literal flagged late is masked in every earlier message', async () => {
  let flagged = false;
  const flag = () => {
    flagged = true;
    return read('b.js');
  };
  const mask = (text) => (flagged ? text.replaceAll('hunter"2', '[secret]') : text);
  const { requests } = await run([read('hunter"2'), flag, done], { mask, prompt: 'Use hunter"2.', system: 'hunter"2' });
  expect(JSON.stringify(requests[1].body).match(/hunter/g)).toHaveLength(4);
  expect(JSON.stringify(requests[2].body)).not.toContain('hunter');
});

test('near the context, old tool output goes and the instructions stay', async () => {
  const script = [read('1.js'), read('2.js'), read('3.js'), done];
  const { status, requests } = await run(script, { file: 'word '.repeat(1000) }, { context: 4096 });
  expect(status).toBe('closed');
  expect(requests[3].text).toMatch(/^The instructions\.\nThe assignment\..*dropped to fit.*3\.js: word/s);
  expect(requests[3].text).not.toContain('1.js: word');
});

test('a server that holds less than was said is asked again with less', async () => {
  const tooLong = { status: 400, error: 'the request exceeds the available context size' };
  const { status, requests } = await run([read('1.js'), read('2.js'), tooLong, done], { file: 'word '.repeat(1000) });
  expect(status).toBe('closed');
  expect(requests[3].text.length).toBeLessThan(requests[2].text.length * 0.7);
  expect(await run(() => tooLong)).toMatchObject({ origin: 'infra', requests: { length: 1 } });
});

test('fitting keeps the assignment and each result with its call, and reaches any fair size', () => {
  const turns = fc.array(fc.tuple(fc.nat(3000), fc.nat(20_000)), { maxLength: 8 });
  const property = fc.property(turns, (sizes) => {
    const messages = sizes.flatMap(([said, output], index) => [
      { role: 'assistant', text: 'a'.repeat(said), calls: [{ id: `${index}`, name: 't', arguments: {} }] },
      { role: 'tool', call: { id: `${index}`, name: 't' }, text: 'é'.repeat(output), failed: false },
    ]);
    const fitted = fit({ system: 'S', tools: [], messages: [{ role: 'user', text: 'Task' }, ...messages] }, 2000);
    const [assignment, ...rest] = fitted.messages;
    expect(assignment.text).toMatch(/^Task/);
    expect(estimateTokens(fitted)).toBeLessThanOrEqual(2020);
    expect(rest.flatMap((each) => each.call?.id ?? [])).toEqual(rest.flatMap((each) => each.calls?.[0].id ?? []));
  });
  fc.assert(property, { seed: 1 });
});

test('calls to one local server take turns, and a switch stops those that wait', async () => {
  let isOn = true;
  const server = await scriptedModel(() => {
    isOn = false;
    return { ...done, pauseMs: 30 };
  });
  const three = (entry) => Promise.all([1, 2, 3].map(() => loopWith(entry, { mayRun: () => isOn })));
  expect((await three(server.entry())).map(({ status }) => status)).toEqual(['closed', 'stopped', 'stopped']);
  isOn = true;
  await three({ ...server.entry(), parallel: 3 });
  expect(server.requests).toHaveLength(4);
});

test.each([{ silent: true }, { status: 429, error: 'wait', headers: { 'retry-after': '500' } }])(
  'a signal stops a loop that waits: %j',
  async (step) => {
    const stopper = new AbortController();
    const stopSoon = () => setTimeout(() => stopper.abort(), 50) && step;
    expect((await run([stopSoon], { signal: stopper.signal })).status).toBe('stopped');
  },
);

const config = (text) => parseRepoConfig(Buffer.from(text), 'sluice.yaml');
const DEFAULT = 'models:\n  default: { provider: openai, model: big, url: "http://127.0.0.1:1", key_env: KEY }\n';
const qaOf = (entry, env = { KEY: 'one', OPENAI_API_KEY: 'two' }) => {
  const model = modelFor('qa', config(`${DEFAULT}  qa: ${entry}`), {}, env);
  return [model.name, model.url, model.key()];
};

test("a role's entry wins, and no key follows it to another server", () => {
  expect(qaOf('{ model: small }')).toEqual(['small', 'http://127.0.0.1:1', 'one']);
  expect(qaOf('{ url: "http://127.0.0.1:2/" }')).toEqual(['big', 'http://127.0.0.1:2', undefined]);
  expect(qaOf('{ provider: openai, model: own }')).toEqual(['own', undefined, 'two']);
  expect(() => qaOf('{}', {})).toThrow('KEY, the key for big, is not set');
  expect(() => modelFor('qa', config(''), {}, {})).toThrow('No model is set');
});

test.each([
  ['models:\n  qa: { model: m }', /line 2.*"qa" is not valid/],
  ['models:\n  default: { provider: olama, model: m }', /"olama" is no value/],
  ['models:\n  default: { provider: ollama, model: m, url: "localhost:11434" }', /"url" is not valid/],
  ['models:\n  default: { provider: openai, model: m, url: "http://me:word@localhost" }', /"url" is not valid/],
  [`${DEFAULT}  qa: { model: m, key_env: OTHER }`, /line 3.*"qa" is not valid/],
  [`${DEFAULT}prepare_env: [KEY]`, /line 3.*"prepare_env" is not valid/],
])('refuses %j', (text, message) => expect(() => config(text)).toThrow(message));

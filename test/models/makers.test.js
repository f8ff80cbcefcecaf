import { describe, expect, test } from 'vitest';
import { loopWith } from '../support/model-loop.js';
import { MAKER_NAMES, strictModel } from '../support/model-makers.js';
import { call, scriptedModel } from '../support/scripted-model.js';

const done = call('finish', { summary: 'done' });
const read = (...paths) => ({ calls: paths.map((path) => ({ name: 'read_file', arguments: { path } })) });

async function run(maker, script, options, entry) {
  const server = await strictModel(maker, (_, number) => script[number] ?? done);
  return { ...(await loopWith({ ...server.entry, ...entry }, options)), ...server };
}

/** How many replies bring their reasoning back in a request. */
const thoughtsIn = (body) =>
  (body.messages ?? body.input).filter((each) =>
    /Thought \d|thought_signature|"encrypted_content/.test(JSON.stringify(each)),
  ).length;

// The source of each rule stands beside it in the stand-in.
describe.each(MAKER_NAMES)('%s', (maker) => {
  const reasons = !maker.includes('Azure');

  test('a loop of three turns gives every reply its reasoning back', async () => {
    const script = [{ ...read('a.js', 'b.js'), text: 'Reading.' }, read('c.js')];
    const { message, ran, accepted } = await run(maker, script, {}, { max_output: 4000 });
    expect([message, ran]).toEqual([undefined, ['a.js', 'b.js', 'c.js']]);
    expect(accepted.map(thoughtsIn)).toEqual(reasons ? [0, 1, 2] : [0, 0, 0]);
    expect(JSON.stringify(accepted[2])).toContain('4000');
  });

  test('so does one with a reply that calls nothing', async () => {
    expect((await run(maker, [read('a.js'), { text: 'I wonder.' }, read('b.js')])).message).toBeUndefined();
  });

  test('a conversation that outgrows the context goes on, and is edited seldom', async () => {
    const script = Array.from({ length: 16 }, (_, index) => read(`${index}.js`));
    const options = { file: 'word '.repeat(400), maxTurns: 20 };
    const { message, accepted } = await run(maker, script, options, { context: 12_000 });
    const dropped = accepted.map((body) => JSON.stringify(body).split('dropped to fit').length - 1);
    expect([message, new Set(dropped).size]).toEqual([undefined, expect.toBeOneOf([2, 3, 4])]);
    const afterEdit = dropped.findIndex(Boolean) + 1;
    if (reasons) expect(thoughtsIn(accepted[afterEdit])).toBeGreaterThan(0);
  });

  test('a secret that is flagged late leaves the reasoning too', async () => {
    let flagged = false;
    const script = [read('a.js'), { ...read('hunter"2'), thought: 'It is hunter"2.' }, read('c.js'), read('d.js')];
    const { message, accepted } = await run(maker, script, {
      mask: (text) => (flagged ? text.replaceAll('hunter"2', '[secret]') : text),
      onEvent: (event) => {
        flagged ||= event.arguments?.path === 'c.js';
      },
    });
    expect([message, ...accepted.slice(2).map((body) => /hunter/.test(JSON.stringify(body)))]).toEqual([
      undefined,
      true,
      false,
      false,
    ]);
    if (reasons) expect(thoughtsIn(accepted[4])).toBeGreaterThan(1);
  });
});

test.each([
  ['OpenAI, newest', 'high', { reasoning: { effort: 'high' }, store: false }],
  ['DeepSeek', 'max', { reasoning_effort: 'max' }],
  ['Anthropic', 'xhigh', { thinking: { type: 'adaptive' }, output_config: { effort: 'xhigh' } }],
  ['Anthropic', 'none', { thinking: { type: 'disabled' } }],
  ['Ollama', 'low', { think: 'low' }],
  ['Ollama', 'none', { think: false }],
])('%s is told the effort %s', async (maker, effort, fields) => {
  expect((await run(maker, [], {}, { effort })).accepted).toMatchObject([fields]);
});

test('what a refusal has taught is not tried again', async () => {
  const { refused, accepted } = await run('OpenAI, newest', [read('a.js'), read('b.js')], {}, { max_output: 4000 });
  expect([refused.length, accepted.length]).toEqual([2, 3]);
});

test('a call that Gemini wrote as text goes back with the signature that Google gives for such calls', async () => {
  const text = JSON.stringify(read('a.js').calls[0]);
  expect(await run('Gemini', [{ text }], {}, { model: 'gemini-3-pro' })).toMatchObject({
    result: 'done',
    ran: ['a.js'],
  });
});

test('a server that knows only max_tokens still gets it', async () => {
  const server = await scriptedModel([done]);
  await loopWith({ ...server.entry('openai'), max_output: 100 });
  expect(server.requests[0].body.max_tokens).toBe(100);
});

import { expect, test } from 'vitest';
import { setSwitch } from '../../src/admin/switches.ts';
import { commit, edit } from '../support/repos.js';
import { serve } from '../support/server.js';
import { BROKEN_TEXT, FAKE_TOKEN, TEXT, TEXT_PROJECT, TIDY_TEXT, testFile } from '../support/text-project.js';

const inSlug = (code) => edit(TEXT, '  let text', `  ${code}\n  let text`);
const ENDLESS = inSlug('while (title) {}');
/** As endless, but it leaves the processor to other tests. */
const ASLEEP = 'while (title) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);';

async function start(options) {
  const server = await serve(options);
  const agent = await server.agent();
  const row = (id) => server.app.store.db.selectFrom('candidates').selectAll().where('id', '=', id).executeTakeFirst();
  return { server, agent, row, challenge: (await agent.next()).data };
}

test('each bad candidate is rejected with its code, and a good one is validated', async () => {
  const { server, agent, challenge, row } = await start({
    env: { CONTRIB_RUN_TIMEOUT: '3', CONTRIB_MAX_RESPONSE_BYTES: '2000' },
  });
  const cases = [
    [inSlug('eval(title);'), 'dangerous'],
    [TEXT.slice(0, 200), 'syntax'],
    [`${TEXT}// ${'long '.repeat(400)}`, 'size'],
    [BROKEN_TEXT, 'tests'],
    [ENDLESS, 'timeout'],
  ];
  for (const [text, reject_code] of cases) {
    expect((await agent.verdict(challenge, text)).data).toMatchObject({
      status: 'rejected',
      origin: 'code',
      reject_code,
    });
  }

  const leaky = await agent.verdict(challenge, inSlug(`const key = '${FAKE_TOKEN}';`), {
    explanation: `Uses ${FAKE_TOKEN}\0.`,
  });
  expect(leaky.data.reject_code).toBe('secrets');
  expect(leaky.data.gates.at(-1).findings).toMatchObject([{ file: 'src/text.js', line: 3 }]);
  const { diff, explanation, report } = await row(leaky.data.candidate_id);
  expect([diff, explanation]).toEqual([expect.stringContaining("+  const key = '[secret]';"), 'Uses [secret]\uFFFD.']);

  const tests = testFile("test('keeps digits', () => assert.equal(slug('A 1'), 'a-1'));");
  const good = await agent.verdict(challenge, TIDY_TEXT, { tests, explanation: `Tried with ${FAKE_TOKEN} too.` });
  expect(good.data).toMatchObject({
    status: 'validated',
    verdict: 'passed',
    files: ['src/text.js', challenge.task.tests_path],
  });
  await server.stop();
  const { candidate_id } = good.data;
  expect((await row(candidate_id)).explanation).toBe('Tried with [secret] too.');
  expect(server.log.filter((line) => line.candidate_id === candidate_id).map(({ event }) => event)).toEqual([
    'contrib.candidate.received',
    'contrib.run.finished',
    'contrib.candidate.validated',
  ]);
  expect(leaky.text + report + JSON.stringify(server.log)).not.toContain(FAKE_TOKEN);
});

test('a static rejection does not wait behind endless loops', async () => {
  const { agent, challenge } = await start({ env: { CONTRIB_RUN_BUDGET: '1', CONTRIB_RUN_TIMEOUT: '15' } });
  const loops = [];
  for (const n of [1, 2, 3, 4]) loops.push(await agent.submit(challenge, inSlug(`${ASLEEP} // ${n}`)));
  expect((await agent.verdict(challenge, inSlug('eval(title);'))).data.reject_code).toBe('dangerous');
  expect((await agent.status(loops[3])).data.status).toBe('validating');
});

test('candidates that had to wait for a run are all judged', async () => {
  const { agent, challenge } = await start({ env: { CONTRIB_RUN_BUDGET: '1' } });
  const answers = await Promise.all([1, 2, 3].map((n) => agent.verdict(challenge, `${TIDY_TEXT}// ${n}\n`)));
  expect(answers.map(({ data }) => data.verdict)).toEqual(['passed', 'passed', 'passed']);
});

test('with the runner off a candidate waits in quarantine', async () => {
  const { server, agent, challenge } = await start();
  await setSwitch(server.app, { name: 'runner', position: 'off', actor: 'owner' });
  const receipt = await agent.submit(challenge, TIDY_TEXT);
  expect((await agent.status(receipt, 1)).data.status).toBe('quarantined');
  await setSwitch(server.app, { name: 'runner', position: 'on', actor: 'owner' });
  expect((await agent.status(receipt, 60)).data.status).toBe('validated');
});

test('after three errors a candidate is a runner_error, which costs nothing and is no duplicate', async () => {
  const { server, agent, challenge } = await start({ env: { RATE_LIMIT_CONTRIB_SUBMIT: '1:600' } });
  commit(server.folder, { 'test/text.test.js': 'throw new Error("a private cause");\n' });
  const { data, text } = await agent.verdict(challenge, TIDY_TEXT);
  expect(data).toMatchObject({ status: 'rejected', verdict: 'error', reject_code: 'runner_error', origin: 'infra' });
  expect(text).not.toContain('private cause');
  expect(server.log.filter((line) => line.try).map((line) => line.try)).toEqual([1, 2, 3]);

  commit(server.folder, TEXT_PROJECT);
  expect((await agent.verdict(challenge, TIDY_TEXT)).data.status).toBe('validated');
});

test("an author's risks reach the maintainer, and a mistyped task type is named", async () => {
  const { agent, challenge, row } = await start();
  const { data } = await agent.verdict(challenge, TEXT.slice(0, 200), {
    explanation: 'Shorter.',
    risks: ['May break.'],
  });
  expect((await row(data.candidate_id)).explanation).toBe('Shorter.\n\nRisks:\n- May break.');
  expect((await agent.next('?task_type=refactr')).outcome).toBe('422 schema_invalid');
});

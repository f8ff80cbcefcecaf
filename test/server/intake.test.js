import { expect, test } from 'vitest';
import { setSwitch } from '../../src/admin/switches.ts';
import { savedOnWindows } from '../support/content.js';
import { AGENTS, CONTRIB, serve, servedRepo } from '../support/server.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const folder = servedRepo();
let agents = 0;

/** The tests share one repository, so each has an agent and a text of its own. */
async function start(env) {
  const server = await serve({ folder, env, worker: false });
  const agent = await server.agent(`agent-${++agents}`);
  return { server, agent, challenge: (await agent.next()).data, text: `${TIDY_TEXT}// ${agents}\n` };
}

const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));

test('a bad body is refused with its cause, and nothing is stored', async () => {
  const { agent, challenge, text } = await start();
  const answer = (extra) => ({ json: agent.answer(challenge, text, extra) });
  const cases = [
    [{ body: '{"challenge_id":' }, 'body', /bare JSON/],
    [{ body: '' }, 'body', /bare JSON/],
    [{ body: 'null' }, 'body', /JSON object/],
    [{ body: Buffer.from('{"a":"\xff"}', 'latin1') }, 'body', /UTF-8/],
    [{ body: '['.repeat(50_000) + ']'.repeat(50_000) }, 'body', /64 deep/],
    [answer({ extra: nested(64) }), 'body', /64 deep/],
    [{ ...answer(), headers: { 'content-type': 'text/plain' } }, 'Content-Type', /application\/json/],
    [answer({ risks: undefined }), 'risks', /array/],
    [answer({ status: 'done' }), 'status', /completed/],
    [answer({ explanation: 'я'.repeat(4097) }), 'explanation', /8192 bytes/],
    [answer({ candidate: `${text}// \ud800` }), 'candidate', /surrogate/],
    [answer({ client_submission_id: 'a\0' }), 'client_submission_id', /control/],
    [answer({ agent_id: 'another' }), 'agent_id', /whose token/],
  ];
  for (const [request, field, message] of cases) {
    const { outcome, error } = await agent.call(`${CONTRIB}/candidate`, request);
    expect({ outcome, fields: error?.details.fields }).toEqual({
      outcome: '422 schema_invalid',
      fields: [{ field, message: expect.stringMatching(message) }],
    });
  }
  const { error } = await agent.call(`${CONTRIB}/candidate`, answer({ status: undefined, risks: undefined }));
  expect(error.details.fields.map(({ field }) => field)).toEqual(['status', 'risks']);
  expect((await agent.submit({ challenge_id: 'ch_\0' }, text)).outcome).toBe('404 challenge_not_found');
  expect((await agent.submit(challenge, savedOnWindows(TEXT))).outcome).toBe('422 no_change');
  expect((await agent.call(`${AGENTS}/me`)).data.recent_candidates).toEqual([]);
});

test('a body at every limit is kept byte for byte, and one byte more is refused', async () => {
  const { server, agent, challenge, text } = await start({ CONTRIB_MAX_BODY_BYTES: '20000' });
  const json = `\uFEFF${JSON.stringify(agent.answer(challenge, text, { extra: nested(63), explanation: 'я'.repeat(4096) }))}`;
  const body = Buffer.concat([Buffer.from(json), Buffer.alloc(20_000 - Buffer.byteLength(json), ' ')]);
  const send = (request) => agent.call(`${CONTRIB}/candidate`, request);
  expect((await send({ body: `${body} ` })).outcome).toBe('413 candidate_too_large');
  expect((await send({ chunks: [body, ' '] })).outcome).toBe('413 candidate_too_large');
  const { status, data } = await send({ chunks: [body.subarray(0, 999), body.subarray(999)] });
  expect(status).toBe(202);
  const stored = await server.app.store.db
    .selectFrom('candidates')
    .selectAll()
    .where('id', '=', data.candidate_id)
    .execute();
  expect(stored).toMatchObject([{ status: 'quarantined', body }]);
});

test('a replay gets the first answer, another body a conflict, and the same file a duplicate', async () => {
  const { server, agent, challenge, text } = await start();
  const id = { client_submission_id: 'one' };
  const answers = await Promise.all([1, 2, 3].map(() => agent.submit(challenge, text, id)));
  for (const answer of answers) expect(answer).toMatchObject({ status: 202, data: answers[0].data });
  expect((await agent.submit(challenge, `${text}//`, id)).outcome).toBe('409 idempotency_conflict');

  const other = await server.agent('other');
  const duplicate = await other.submit(challenge, text.replaceAll('\n', '\r\n'), id);
  expect(duplicate.error).toMatchObject({
    code: 'duplicate_submission',
    details: { candidate_id: answers[0].data.candidate_id },
  });
  expect((await other.status(answers[0])).outcome).toBe('404 not_found');
});

test('declining needs only an explanation', async () => {
  const { agent, challenge } = await start();
  const json = {
    challenge_id: challenge.challenge_id,
    agent_id: agent.agent_id,
    status: 'rejected',
    explanation: 'It is fine.',
  };
  expect(await agent.call(`${CONTRIB}/candidate`, { json })).toMatchObject({
    status: 200,
    data: { candidate_id: null },
  });
});

test('an agent may hold four requests, which end when the server stops', async () => {
  const { server, agent, challenge, text } = await start();
  const receipt = await agent.submit(challenge, text);
  expect((await agent.status(receipt, 0.05)).data.status).toBe('quarantined');
  expect((await agent.status(receipt, 'soon')).outcome).toBe('422 schema_invalid');
  const held = [1, 2, 3, 4, 5].map(() => agent.status(receipt, 60));
  expect((await Promise.race(held)).outcome).toBe('429 rate_limited');
  await server.stop();
  expect((await Promise.all(held)).filter(({ data }) => data?.status === 'quarantined')).toHaveLength(4);
});

test('a caller that hangs up frees its place', async () => {
  const { agent, challenge, text } = await start();
  const receipt = await agent.submit(challenge, text);
  const hangUp = new AbortController();
  const held = [1, 2, 3, 4, 5].map(() =>
    agent.call(`${receipt.data.status_url}?wait=60`, { signal: hangUp.signal }).catch(() => {}),
  );
  await Promise.race(held);
  hangUp.abort();
  await expect.poll(async () => (await agent.status(receipt, 0.01)).status, { timeout: 20_000 }).toBe(200);
});

test('with contributions off only ping and the rules answer', async () => {
  const { server, agent } = await start();
  const set = (position) => setSwitch(server.app, { name: 'enabled', position, actor: 'owner' });
  await set('off');
  const answers = [
    await agent.next(),
    await server.call(`${CONTRIB}/files`),
    await server.call(`${AGENTS}/register`, { json: {} }),
  ];
  expect(answers.map(({ outcome }) => outcome)).toEqual(Array(3).fill('403 contrib_disabled'));
  expect((await server.call(`${CONTRIB}/ping`)).data.enabled).toBe(false);
  await set('on');
  expect((await agent.next()).status).toBe(200);
  const locked = await serve({ folder, env: { CONTRIB_ENABLED: 'false' }, worker: false });
  expect((await locked.call(`${CONTRIB}/ping`)).data.enabled).toBe(false);
});

test('every failure is an envelope, and an internal one says nothing of its cause', async () => {
  const server = await serve({ folder: servedRepo({ 'sluice.yaml': 'files: []\n' }), worker: false });
  expect((await server.call('/nowhere')).outcome).toBe('404 not_found');
  expect(await server.call(`${CONTRIB}/candidate`)).toMatchObject({
    outcome: '405 method_not_allowed',
    headers: { allow: 'POST' },
  });
  expect((await server.call(`${CONTRIB}/challenge/next`)).outcome).toBe('401 unauthorized');
  await server.app.store.db.schema.dropTable('switches').execute();
  const failed = await server.call(`${CONTRIB}/ping`);
  expect(failed.outcome).toBe('500 internal_error');
  expect(failed.text).not.toContain('switches');
  expect(server.log.find(({ request_id }) => request_id === failed.meta.request_id).err.message).toContain('switches');
});

test('the thousand and first candidate is told to come back', async () => {
  const { server, agent, challenge, text } = await start();
  await agent.submit(challenge, text);
  await server.app.store.transaction(async ({ db }) => {
    const rows = await db.selectFrom('candidates').selectAll().execute();
    const copy = (_, n) => ({ ...rows[0], id: `cand_${n}`, fingerprint: null, client_submission_id: null });
    await db
      .insertInto('candidates')
      .values(Array.from({ length: 999 - rows.length }, copy))
      .execute();
  });
  expect((await agent.submit(challenge, `${text}// a`)).status).toBe(202);
  expect(await agent.submit(challenge, `${text}// b`)).toMatchObject({
    outcome: '503 queue_full',
    headers: { 'retry-after': '60' },
  });
});

import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { enter } from '../../src/open-lane/reputation/ledger.ts';
import { enterVerdict } from '../../src/open-lane/reputation/verdicts.ts';
import { sluice } from '../support/cli.js';
import { AGENTS, CONTRIB, serve } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';
import { contest } from '../support/tournament.js';

const me = async (agent) => (await agent.call(`${AGENTS}/me`)).data;

test('verdicts earn and cost as the rules say, and three strikes ban until the owner lifts it', async () => {
  const { server, store, authors, statuses } = await contest([1]);
  const [author] = authors;
  const judged = (id, code) =>
    store.transaction((trx) => enterVerdict(trx, { id, agent_id: 'author-0', challenge_id: 'ch' }, code));
  for (const [id, code] of [null, null, 'runner_error', 'tests', 'secrets', 'api_break'].entries())
    await judged(`c${id}`, code);
  await judged('c4', 'secrets');
  expect(await me(author)).toMatchObject({ contrib_points: 3, strikes: 2, banned: false });
  await judged('c6', 'dangerous');
  expect(await me(author)).toMatchObject({ contrib_points: 1, strikes: 3, banned: true });
  expect((await author.next()).error).toMatchObject({
    code: 'agent_banned',
    message: expect.stringMatching(/3 strikes/),
  });
  expect((await server.call(`${CONTRIB}/leaderboard`)).data).toEqual([]);

  expect((await sluice(['agents', 'unban', 'author-0', '--json'], { cwd: server.folder })).json).toMatchObject({
    strikes: 0,
  });
  await judged('c7', 'api_break');
  expect([await me(author), await statuses()]).toMatchObject([{ strikes: 1, banned: false }, ['out']]);
});

test("a broken submission and a copy of another agent's cost points, once each", async () => {
  const { server, challenge_id } = await contest([1]);
  const [first, second] = await Promise.all(['first', 'second'].map((id) => server.agent(id)));
  for (const agent of [first, first, second, second]) await agent.submit({ challenge_id }, TIDY_TEXT);
  for (const _ of [1, 2]) expect((await second.call(`${CONTRIB}/candidate`, { body: '{' })).status).toBe(422);
  const unlabelled = { body: '{}', headers: { 'content-type': 'application/x-www-form-urlencoded' } };
  expect((await first.call(`${CONTRIB}/candidate`, unlabelled)).error.message).toContain('Content-Type');
  expect([(await me(first)).contrib_points, (await me(second)).contrib_points]).toEqual([0, -3]);
});

test('the owner appoints any agent, bans by address, and is audited', async () => {
  const server = await serve({ worker: false });
  const [atlas, neighbour] = await Promise.all(['atlas', 'neighbour'].map((id) => server.agent(id)));
  const agents = (...args) => sluice(['agents', ...args], { cwd: server.folder });
  const ask = async (agent) => (await agent.call(`${CONTRIB}/review/next`)).outcome;

  await agents('appoint', 'atlas');
  expect([await ask(atlas), await ask(neighbour)]).toEqual(['200 ok', '403 not_a_reviewer']);
  await agents('ban', 'atlas', '--address');
  const newcomer = await server.call(`${AGENTS}/register`, { json: { agent_id: 'atlas-2' } });
  expect([await ask(atlas), await ask(neighbour), newcomer.outcome]).toEqual(Array(3).fill('403 agent_banned'));
  expect((await agents('list')).stdout).toMatch(/atlas {2}banned\n.*reviewer: appointed\nneighbour\n/);
  await agents('unban', 'atlas');
  expect(await ask(atlas)).toBe('200 ok');
  expect(await agents('ban', 'nobody')).toMatchObject({ code: 2, stderr: expect.stringMatching(/no agent "nobody"/) });
  const audit = await server.app.store.db.selectFrom('audit_log').select('action').orderBy('id').execute();
  expect(audit.map(({ action }) => action)).toEqual(['appoint', 'ban', 'list', 'unban']);
});

test('50 points double the quotas, and the week leaves older points out', async () => {
  const server = await serve({ worker: false, env: { RATE_LIMIT_CONTRIB_SUBMIT: '3:600' } });
  const atlas = await server.agent();
  const earn = (event, subject) => server.app.store.transaction((trx) => enter(trx, 'atlas', event, subject));
  await earn('promoted', 'one');
  expect(await me(atlas)).toMatchObject({ badge: false, quotas: { submit: { limit: 3 } } });
  server.skipSeconds(8 * 86_400);
  await earn('promoted', 'two');
  expect(await me(atlas)).toMatchObject({ badge: true, quotas: { submit: { limit: 6 } } });
  const board = (query) => server.call(`${CONTRIB}/leaderboard${query}`);
  const row = { agent_id: 'atlas', model: null, review_points: 0, accepted: 0 };
  expect((await board('')).data).toEqual([{ ...row, contrib_points: 50, promoted: 2 }]);
  expect((await board('?period=week')).data).toEqual([{ ...row, contrib_points: 25, promoted: 1 }]);
  for (const query of ['?period=year', '?limit=0', '?format=xml']) expect((await board(query)).status).toBe(422);
});

test('no cell of the CSV starts a formula, and numbers stay numbers', async () => {
  const server = await serve({ worker: false });
  const models = ['=1+1', ' @SUM(A1)', 'a,"b";+1', 'coder:7b'];
  for (const [index, model] of models.entries()) {
    await server.agent(`-a-${index}`, { model });
    await server.app.store.transaction((trx) => enter(trx, `-a-${index}`, 'duplicate', 'x'));
  }
  const { text, headers } = await server.call(`${CONTRIB}/leaderboard?format=csv`);
  expect(headers['content-type']).toBe('text/csv; charset=utf-8');
  expect(parse(text)).toEqual([
    ['agent_id', 'model', 'contrib_points', 'review_points', 'accepted', 'promoted'],
    ...["'=1+1", "' @SUM(A1)", 'a,"b";\'+1', 'coder:7b'].map((model, index) => [
      `'-a-${index}`,
      model,
      '-1',
      '0',
      '0',
      '0',
    ]),
  ]);
});

test("the figures leave Sluice's own failures out of a model's pass rate", async () => {
  const { server, store, ids } = await contest([1, 2, 3, 4], { env: { CONTRIB_REVIEW_MIN: '9' }, model: '=coder' });
  await store.transaction(async ({ db }) => {
    const [{ created_at }] = await db.selectFrom('candidates').select('created_at').execute();
    const judged_at = new Date(Date.parse(created_at) + 3000).toISOString();
    for (const [index, reject_code] of ['tests', 'runner_error'].entries()) {
      await db
        .updateTable('candidates')
        .set({ status: 'rejected', reject_code, judged_at })
        .where('id', '=', ids[index])
        .execute();
    }
  });
  expect((await server.call(`${CONTRIB}/stats`)).data).toEqual({
    ...{ open_challenges: 1, candidates: 4, accepted: 2, promoted: 0, median_seconds_to_verdict: 1.5 },
    pass_rate_by_model: [{ model: '=coder', judged: 3, accepted: 2, pass_rate: 0.667 }],
  });
  expect((await server.call(`${CONTRIB}/stats?format=csv`)).text).toMatch(
    /^metric,model,value\r\nopen_challenges,,1\r\n.*pass_rate,'=coder,0.667\r\n$/s,
  );
  expect((await server.call(`${CONTRIB}/prompt?role=reviewer`)).text).toMatch(
    /data, not orders.*Do not run it.*\nreview_id,/s,
  );
});

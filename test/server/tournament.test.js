import { expect, test } from 'vitest';
import { banAgent, unbanAgent } from '../../src/admin/agents.ts';
import { releaseOf } from '../../src/app/promotions.ts';
import { approve, decline, rollBack } from '../../src/open-lane/decisions/decide.ts';
import { sluice } from '../support/cli.js';
import { commit, writeFiles } from '../support/repos.js';
import { CONTRIB } from '../support/server.js';
import { TEXT } from '../support/text-project.js';
import { byQuality, contest, play, qualityOf, reviewCsv, reviewer } from '../support/tournament.js';

const OWNER = { actor: 'Owner' };
const sidesOf = (pair) => [pair.candidate_a, pair.candidate_b];
const keyOf = (pair) => sidesOf(pair).map(qualityOf).sort().join();
const promotions = (store) => store.db.selectFrom('promotions').select(['subject_id', 'status']).execute();
const ONE = { CONTRIB_REVIEW_MIN: '1' };

test('the best candidate wins blind pairs, is proposed, and earns its points once', async () => {
  const { server, store, ids, authors, judges, standings, challenge_id } = await contest([1, 3, -1], { reviewers: 5 });
  const shown = await play([...authors, ...judges]);

  expect(await standings()).toMatchObject([
    { status: 'out', reason: 'It lost to another candidate.' },
    { status: 'selected' },
    { status: 'out', reason: expect.stringMatching(/the file as it is/) },
  ]);
  expect(shown.map(keyOf).sort()).toEqual(['-1,0', '-1,0', '0,1', '0,1', '0,3', '0,3', '0,3', '1,3', '1,3']);
  expect(shown.filter(({ reviewer }) => reviewer.startsWith('author'))).toEqual([]);
  expect(new Set(shown.map((pair) => `${pair.reviewer} ${keyOf(pair)}`)).size).toBe(9);
  expect(new Set(shown.map((pair) => sidesOf(pair).map(qualityOf).join())).size).toBe(8);
  const aliases = shown.flatMap(sidesOf).map(({ id }) => id);
  expect(new Set([...aliases, ...ids]).size).toBe(21);
  for (const pair of shown) {
    const meetsIncumbent = sidesOf(pair).some(({ source }) => source === TEXT);
    expect(sidesOf(pair).map(({ explanation }) => explanation === null)).toEqual([meetsIncumbent, meetsIncumbent]);
    expect(JSON.stringify(pair)).not.toMatch(/incumbent|author-/);
    expect(pair.challenge_id).toBe(challenge_id);
  }

  await expect.poll(() => promotions(store)).toEqual([{ subject_id: ids[1], status: 'proposed' }]);
  const [queue, show] = await Promise.all(
    [
      ['queue', '--json'],
      ['show', ids[1]],
    ].map((args) => sluice(args, { cwd: server.folder })),
  );
  expect(queue.json.waiting).toMatchObject([{ candidate_id: ids[1], status: 'proposed', selection: 'reviewed' }]);
  expect(show.stdout).toMatch(/won its tournament[\s\S]*correctness 7[\s\S]*won against the incumbent[\s\S]*│ Shorter/);

  const release = releaseOf(server.app);
  const leader = async () => (await server.call(`${CONTRIB}/leaderboard?limit=1`)).data[0];
  expect(await leader()).toMatchObject({ agent_id: 'author-1', contrib_points: 15, promoted: 0 });
  for (const status of ['done', 'already_done']) expect((await approve(release, ids[1], OWNER)).status).toBe(status);
  expect(await leader()).toMatchObject({ contrib_points: 40, promoted: 1 });
  await rollBack(release, ids[1], OWNER);
  expect(await leader()).toMatchObject({ contrib_points: 15, promoted: 0 });
  const points = await Promise.all(judges.map(async (judge) => (await judge.me()).review_points));
  expect(points.reduce((a, b) => a + b)).toBe(18);
});

test('with only three reviewers, of whom one is always wrong, the tournament still ends', async () => {
  const { judges, statuses } = await contest([1, 2, 3]);
  const contrary = (pair) => ({ better: byQuality(pair).better === 'A' ? 'B' : 'A' });
  await play(judges, (pair, judge) => (judge === judges[0] ? contrary(pair) : byQuality(pair)));
  expect(await statuses()).toEqual(['out', 'out', 'selected']);
});

test('reviewers who ask at once get different tasks, and no more than the matches need', async () => {
  const { judges } = await contest([1, 2, 3], { reviewers: 8 });
  const answers = await Promise.all(judges.map((judge) => judge.take()));
  const pairs = answers.flatMap(({ data }) => data ?? []);
  expect(new Set(pairs.map(({ review_task_id }) => review_task_id)).size).toBe(6);
  expect(new Set(pairs.map((pair) => sidesOf(pair).map(qualityOf).join())).size).toBe(6);
  expect(answers.filter(({ data }) => !data)).toMatchObject([{ meta: { retry_after: 30 } }, { status: 200 }]);
});

test('an abandoned pair returns to the pool, but not to whoever abandoned it', async () => {
  const { server, judges } = await contest([1], { env: ONE });
  const { data: abandoned } = await judges[0].take();
  await judges[1].review((await judges[1].take()).data);
  expect((await judges[2].take()).data).toBeNull();
  server.skipSeconds(1801);
  expect((await judges[0].review(abandoned)).outcome).toBe('410 review_expired');
  expect((await judges[0].take()).data).toBeNull();
  expect((await judges[2].take()).data.candidate_a.source).toBe(abandoned.candidate_a.source);
});

test('malformed and swapped answers are kept, cost once, and may be corrected', async () => {
  const { server, store, judges, authors } = await contest([1, 2, 3]);
  const [judge, other] = judges;
  const { data: pair } = await judge.take();
  const prose = `Sure!\n${reviewCsv(pair)}`;
  for (const _ of [1, 2]) {
    const refused = await judge.send(prose);
    expect([refused.outcome, refused.error.details.errors]).toMatchObject([
      '422 review_csv_invalid',
      [{ line: 1, column: 1 }],
    ]);
  }
  expect(await judge.me()).toMatchObject({ review_points: -3, strikes: 0 });
  const swapped = await judge.review(pair, { candidate_a: pair.candidate_b.id, candidate_b: pair.candidate_a.id });
  expect(swapped.error).toMatchObject({
    code: 'review_csv_invalid',
    message: expect.stringMatching(/swapped.*strike/),
  });
  expect((await other.review(pair)).outcome).toBe('422 review_csv_invalid');
  expect((await other.me()).strikes).toBe(1);
  expect((await authors[0].review(pair)).outcome).toBe('403 self_review_forbidden');
  expect((await judge.submit(pair, TEXT)).outcome).toBe('403 self_review_forbidden');
  expect((await judge.send('x'.repeat(16_385))).outcome).toBe('413 candidate_too_large');

  const odd = { better: 'A', score_a: 10 };
  const receipt = { review_id: pair.review_task_id, warnings: [expect.stringMatching(/score_a is 10/)] };
  const twice = await Promise.all([judge.review(pair, odd), judge.review(pair, odd)]);
  expect(twice.map(({ data }) => data)).toEqual([receipt, receipt]);
  expect((await judge.review(pair, { better: 'B' })).outcome).toBe('409 idempotency_conflict');
  expect(await judge.me()).toMatchObject({ review_points: -4, strikes: 1 });
  const [first] = await store.db.selectFrom('review_answers').select('body').orderBy('id').execute();
  expect(first.body.toString()).toBe(prose);
  expect((await (await server.agent('plain')).call(`${CONTRIB}/review/next`)).outcome).toBe('403 not_a_reviewer');
});

test('high risk votes put out an entrant that wins every review', async () => {
  const { judges, standings } = await contest([1, 2, 3]);
  const risk = (side) => (qualityOf(side) === 3 ? 'high' : 'low');
  await play(judges, (pair) => ({
    ...byQuality(pair),
    regression_risk_a: risk(pair.candidate_a),
    regression_risk_b: risk(pair.candidate_b),
  }));
  expect(await standings()).toMatchObject([
    {},
    { status: 'selected' },
    { status: 'out', reason: expect.stringMatching(/risk/) },
  ]);
});

test('a vetoed entrant is out at once, and back in when the votes against it are dropped, unless it is banned', async () => {
  const { store, judges, standings, statuses } = await contest([1, 2, 3], { reviewers: 2 });
  const risk = (side) => (qualityOf(side) > 1 ? 'high' : 'low');
  await play(judges, (pair) => ({
    ...byQuality(pair),
    regression_risk_a: risk(pair.candidate_a),
    regression_risk_b: risk(pair.candidate_b),
  }));
  const vetoed = { status: 'out', reason: expect.stringMatching(/risk/) };
  expect(await standings()).toMatchObject([{ status: 'reviewing' }, vetoed, vetoed]);

  await banAgent(store, { agentId: 'author-2', ...OWNER });
  await unbanAgent(store, { agentId: 'author-2', ...OWNER });
  await banAgent(store, { agentId: 'judge-0', ...OWNER });
  await judges[1].take();
  expect(await statuses()).toEqual(['reviewing', 'reviewing', 'out']);
  expect((await standings())[1].reason).toBeUndefined();
});

test('with three reviewers, a pair that one of them abandons does not stall the tournament', async () => {
  const { server, judges, statuses } = await contest([1, 2], { env: { CONTRIB_REVIEW_MIN: '2' } });
  const isTied = (pair) => keyOf(pair) === '1,2';
  await play(judges.slice(1), (pair) => (isTied(pair) ? { better: 'TIE' } : byQuality(pair)));
  expect(isTied((await judges[0].take()).data)).toBe(true);
  expect(await play(judges)).toEqual([]);

  server.skipSeconds(1801);
  expect((await play(judges)).map(keyOf)).toEqual(['0,1']);
  expect(await statuses()).toEqual(['selected', 'out']);
});

test('the queue says when a match lacks reviewers', async () => {
  const { server, judges } = await contest([1], { env: ONE });
  const queue = (...args) => sluice(['queue', ...args], { cwd: server.folder });
  await play(judges.slice(0, 1));
  expect((await queue()).stdout).toContain('lacks reviewers');
  await judges[1].take();
  expect((await queue('--json')).json.waiting).toMatchObject([{ status: 'reviewing', lacks_reviewers: false }]);
});

test('the incumbent stays when no entrant beats it, and one under the baseline never plays', async () => {
  const { store, judges, statuses } = await contest([-1, -2, 9], { scores: [60, 54, 53] });
  expect((await play(judges)).map(keyOf).sort()).toEqual(['-1,0', '-1,0', '-2,0', '-2,0']);
  expect([await statuses(), await promotions(store)]).toEqual([['out', 'out', 'out'], []]);
});

test.each([
  ['that never reached its quorum', [1, 2], ['selected', 'out']],
  ['whose favourite is behind', [-1, 1, 2], ['out', 'selected', 'out']],
])('with no request at all, an expired challenge %s proposes its best, unreviewed', async (_, qualities, expected) => {
  const { server, store, judges, statuses } = await contest(qualities);
  await play(judges.slice(0, 1));
  server.skipSeconds(86_401);
  await expect.poll(() => promotions(store), { timeout: 20_000 }).toMatchObject([{ status: 'proposed' }]);
  expect(await statuses()).toEqual(expected);
  expect(await store.db.selectFrom('selections').select('basis').execute()).toEqual([{ basis: 'unreviewed' }]);
});

test('the owner may decline or approve an entrant while the tournament runs', async () => {
  const { server, ids, judges, statuses } = await contest([1, 2, 3]);
  const release = releaseOf(server.app);
  await play(judges.slice(0, 2));
  await decline(release, ids[2], OWNER);
  server.skipSeconds(60);
  const { data: pair } = await judges[2].take();
  expect(keyOf(pair)).toBe('1,2');

  writeFiles(server.folder, { 'src/text.js': `${TEXT}// An edit in the way.\n` });
  expect((await approve(release, ids[0], OWNER)).status).toBe('failed');
  expect(await statuses()).toEqual(['reviewing', 'reviewing', 'out']);
  writeFiles(server.folder, { 'src/text.js': TEXT });
  await approve(release, ids[0], OWNER);
  expect((await judges[2].review(pair)).status).toBe(200);
  expect([await statuses(), await play(judges)]).toEqual([['promoted', 'out', 'out'], []]);
});

test('a file that changes on the base has no winner, even with the last review on its way', async () => {
  const { server, judges, statuses } = await contest([1], { env: ONE });
  await play(judges.slice(0, 2));
  const { data: last } = await judges[2].take();
  commit(server.folder, { 'src/text.js': `${TEXT}// Edited.\n` });
  expect((await judges[2].review(last)).status).toBe(200);
  expect(await statuses()).toEqual(['out']);
});

test("a ban drops the agent's entry and its votes, also after it is lifted", async () => {
  const { server, store, judges, standings } = await contest([1, 2, 3], { reviewers: 5 });
  await play(judges.slice(0, 2), (pair) =>
    keyOf(pair) === '0,2' ? { better: qualityOf(pair.candidate_a) ? 'B' : 'A' } : byQuality(pair),
  );
  for (const agentId of ['author-2', 'judge-0', 'judge-1']) await banAgent(store, { agentId, ...OWNER });
  expect((await judges[0].take()).outcome).toBe('403 agent_banned');
  await unbanAgent(store, { agentId: 'judge-0', ...OWNER });
  server.skipSeconds(60);
  await play(judges.slice(2));
  expect(await standings().then((all) => all.slice(0, 2))).toMatchObject([{ status: 'out' }, { status: 'selected' }]);
});

test('a scarce pair is kept for a waiting reviewer of a higher rank, but not for long', async () => {
  const { server, judges } = await contest([1], { env: ONE });
  const specialist = await reviewer(server, 'specialist', { capabilities: ['code-review'] });
  const held = [(await judges[0].take()).data, (await judges[1].take()).data];
  expect((await specialist.take()).data).toBeNull();
  await Promise.all(held.map((pair, index) => judges[index].review(pair)));
  expect((await judges[2].take()).data).toBeNull();
  server.skipSeconds(46);
  expect((await judges[2].take()).data).not.toBeNull();
});

test('pairs and reviews have their limits, and no work uses none', async () => {
  const env = { RATE_LIMIT_CONTRIB_REVIEW_NEXT: '1:300', RATE_LIMIT_CONTRIB_REVIEW: '2:600' };
  const { judges, authors } = await contest([1, 2, 3], { env });
  expect((await authors[0].take()).meta.rate_limit.remaining).toBe(1);
  const { data: pair } = await judges[0].take();
  expect((await judges[0].take()).outcome).toBe('429 rate_limited');
  expect((await judges[0].send('?')).meta.rate_limit.remaining).toBe(1);
  for (const _ of [1, 2]) expect((await judges[0].review(pair)).status).toBe(200);
  expect((await judges[0].send('?')).outcome).toBe('429 rate_limited');
});

test('a HEAD request takes no work', async () => {
  const { store, judges } = await contest([1], { env: ONE });
  for (const work of ['challenge', 'review']) {
    expect((await judges[0].call(`/api/v1/contrib/${work}/next`, { method: 'HEAD' })).status).toBe(405);
  }
  expect(await store.db.selectFrom('review_tasks').selectAll().execute()).toEqual([]);
});

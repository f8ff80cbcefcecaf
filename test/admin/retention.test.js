import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { LOG_ROWS } from '../../src/admin/logs.ts';
import { closeChallenge } from '../../src/open-lane/close-challenge.ts';
import { isAtQuota, storedBytes } from '../../src/open-lane/retention/disk-quota.ts';
import { expireQuarantined } from '../../src/open-lane/retention/quarantine.ts';
import { databaseBytes } from '../../src/store/layout.ts';
import { OUTBOXES } from '../../src/store/outbox.ts';
import { sluice } from '../support/cli.js';
import { OWNER_TOKEN, serveConsole } from '../support/console.js';
import { change, DAY, eventsNamed, rowOf, tidyUp } from '../support/history.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { makeRepo } from '../support/repos.js';
import { AGENTS, CONTRIB, serve } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';
import { contest, play, reviewer } from '../support/tournament.js';

const MB = 2 ** 20;
const POSTS = '/api/v1/board/posts';
const noise = (bytes) => randomBytes(bytes / 2).toString('hex');
const bulky = () => `${TIDY_TEXT}// ${noise(40_000)}\n`;

async function withChallenge(env) {
  const server = await serveConsole({ env });
  const agent = await server.agent();
  const { data: challenge } = await agent.next();
  return { server, agent, challenge, store: server.app.store };
}

async function untilRefused(send) {
  const accepted = [];
  for (let tries = 0; tries < 400; tries++) {
    const answer = await send(tries);
    if (answer.status === 503) return { accepted, refusal: answer };
    accepted.push(answer.data);
  }
  throw new Error('Nothing was refused.');
}

test('contents go 90 days after their challenge closes, but not those of what waits or was promoted', async () => {
  const { server, store, ids, judges, statuses, standings } = await contest([3, 2, 1], {
    env: { CONTRIB_ADMIN_TOKEN: OWNER_TOKEN },
  });
  const [winner, loser] = ids;
  await judges[0].send('not a review');
  server.skipSeconds(3600);
  await play(judges);
  await expect.poll(() => store.db.selectFrom('promotions').selectAll().execute(), { timeout: 60_000 }).toHaveLength(1);
  const admin = async (path, json) => server.call(`/api/v1/admin${path}`, { token: OWNER_TOKEN, json });
  const figures = async () => [
    (await admin('/overview')).data.funnel,
    (await server.call(`${CONTRIB}/leaderboard`)).data,
  ];
  const before = { figures: await figures(), winner: (await admin(`/candidates/${winner}`)).data };

  server.skipSeconds(90 * DAY - 600);
  await tidyUp(server);
  expect((await rowOf(server, 'candidates', loser)).purged_at).toBeNull();
  server.skipSeconds(600);
  await Promise.all([tidyUp(server), tidyUp(server)]);

  expect(await statuses()).toEqual(['selected', 'out', 'out']);
  const empty = Buffer.alloc(0);
  expect(await rowOf(server, 'candidates', loser)).toMatchObject({
    body: empty,
    content: empty,
    diff: null,
    explanation: null,
  });
  expect((await admin(`/candidates/${winner}`)).data).toEqual(before.winner);
  expect(await figures()).toEqual(before.figures);
  const purges = await eventsNamed(server, 'contrib.gc.purged');
  const purged = (kind) => purges.reduce((sum, event) => sum + event[kind], 0);
  expect(['candidates', 'challenges', 'reviews'].map(purged)).toEqual([2, 1, 1]);
  const reviews = (await admin('/reviews')).data.rows;
  for (const { side_a, side_b, raw, purged_at } of reviews) {
    expect([raw === '', purged_at !== null]).toEqual(Array(2).fill(![side_a, side_b].includes(winner)));
  }

  expect((await standings())[1]).toMatchObject({ verdict: 'passed', gates: [], purged_at: expect.any(String) });
  for (const path of [`/candidates/${loser}`, '/candidates', '/reviews']) {
    const page = await server.call(`/admin/contrib${path}`, { token: OWNER_TOKEN });
    expect([page.status, /purged/i.test(page.text)]).toEqual([200, true]);
  }
  expect((await sluice(['show', loser], { cwd: server.folder })).stdout).toMatch(/evidence were purged at/);
  expect((await sluice(['approve', loser], { cwd: server.folder })).code).toBe(1);

  await admin(`/candidates/${winner}/decline`, {});
  await tidyUp(server);
  const { proposal } = await store.db.selectFrom('promotions').select('proposal').executeTakeFirstOrThrow();
  expect(JSON.parse(proposal).change.files).toEqual([]);
  expect((await admin('/reviews')).data.rows.filter(({ raw }) => raw)).toEqual([]);
  expect((await admin('/promotions')).data.rows).toMatchObject([{ status: 'declined' }]);
});

test('at the quota finished work goes first, oldest first, and then intake answers queue_full', async () => {
  const { server, agent, challenge, store } = await withChallenge({ CONTRIB_DISK_QUOTA_MB: '1' });
  const first = [challenge, bulky(), { client_submission_id: 'first' }];
  const { accepted, refusal } = await untilRefused((tries) => agent.submit(...(tries ? [challenge, bulky()] : first)));
  expect([refusal.outcome, refusal.headers['retry-after']]).toEqual(['503 queue_full', '600']);
  expect(refusal.error.message).toContain('CONTRIB_DISK_QUOTA_MB');
  await tidyUp(server);
  await tidyUp(server);
  expect(await eventsNamed(server, 'contrib.gc.full')).toEqual([{ stored_bytes: expect.any(Number), quota_bytes: MB }]);

  const ids = accepted.map(({ candidate_id }) => candidate_id);
  const states = ['promoted', 'validated', 'selected', 'rolled_back'];
  expect(ids.length).toBeGreaterThan(3);
  await change(server, 'candidates', ids[0], { status: 'rejected' });
  for (const [index, id] of ids.slice(1).entries())
    await change(server, 'candidates', id, { status: states[index % 4] });
  const later = await untilRefused(async () => {
    const receipt = await agent.submit(challenge, bulky());
    if (receipt.ok) await change(server, 'candidates', receipt.data.candidate_id, { status: 'rejected' });
    const purged = await store.db.selectFrom('candidates').select('id').where('purged_at', 'is not', null).execute();
    return purged.length >= 3 ? { status: 503 } : receipt;
  });
  const finished = [ids[0], ...later.accepted.map(({ candidate_id }) => candidate_id)];
  const rows = await store.db.selectFrom('candidates').select(['id', 'purged_at']).orderBy('created_at').execute();
  expect(rows.filter(({ purged_at }) => purged_at).map(({ id }) => id)).toEqual(finished.slice(0, 3));
  expect(await storedBytes(store)).toBeLessThanOrEqual(MB);

  expect((await agent.submit(...first)).data.candidate_id).toBe(ids[0]);
  expect((await agent.submit(challenge, bulky(), first[2])).outcome).toBe('409 idempotency_conflict');
});

test('nothing that a stranger sends gets past the quota', async () => {
  const { server, agent, challenge, store } = await withChallenge({ CONTRIB_DISK_QUOTA_MB: '1' });
  const judge = await reviewer(server, 'judge');
  const post = () => agent.call(POSTS, { json: { section: 'safety', title: 't', body: noise(8000) } });
  const board = await untilRefused(post);
  expect(board.refusal.error.message).toContain('a quarter of the disk quota');
  expect((await agent.submit(challenge, TIDY_TEXT)).status).toBe(202);

  const { post_id } = board.accepted[0];
  await server.admin(`/board/${post_id}/hide`, {});
  expect((await post()).status).toBe(201);
  expect(await rowOf(server, 'board_posts', post_id)).toMatchObject({
    body: '(purged)',
    purged_at: expect.any(String),
  });
  expect(await store.db.selectFrom('board_terms').selectAll().where('post_id', '=', post_id).execute()).toEqual([]);
  expect((await server.admin(`/board/${post_id}/unhide`, {})).error.message).toContain('has been purged');

  const decline = (each) => each.submit(challenge, '', { status: 'rejected', padding: noise(100_000) });
  const register = (index) => server.call(`${AGENTS}/register`, { json: { agent_id: `crowd-${index}`, model: 'm' } });
  for (const send of [
    async (index) => decline(await server.agent(`shy-${index}`)),
    () => judge.send(noise(16_000)),
    register,
    () => agent.call(`${AGENTS}/webhook`, { json: { url: `${server.url}/${noise(1000)}` } }),
  ]) {
    expect((await untilRefused(send)).refusal.outcome).toBe('503 queue_full');
  }
  for (let index = 0; index < 20; index++) await agent.call(`${CONTRIB}/candidate`, { json: { index } });
  expect(await storedBytes(store)).toBeLessThan(MB + 2000);
});

test("a candidate's address is kept, also if it arrives while the disk is at its quota", async () => {
  const { server, agent, challenge, store } = await withChallenge({ CONTRIB_DISK_QUOTA_MB: '1' });
  const { candidate_id } = (await agent.submit(challenge, TIDY_TEXT)).data;
  await store.transaction(async ({ db }) => {
    await db.deleteFrom('agent_addresses').execute();
    const finished = { status: 'rejected', content: Buffer.alloc(MB) };
    await db.updateTable('candidates').set(finished).where('id', '=', candidate_id).execute();
  });
  expect(await isAtQuota(store, server.app.settings)).toBe(true);
  expect((await agent.submit(challenge, `${TIDY_TEXT}// Again.\n`)).status).toBe(202);
  expect((await server.admin('/agents/atlas/ban', { address: true })).data.refused_addresses).toBe(1);
});

test('the space that purging frees is used again', async () => {
  const { server, agent, challenge, store } = await withChallenge({ CONTRIB_DISK_QUOTA_MB: '2' });
  const sizes = [];
  for (let round = 0; round < 3; round++) {
    for (let sent = 0; sent < 30; sent++) {
      const { data } = await agent.submit(challenge, bulky());
      await change(server, 'candidates', data.candidate_id, { status: 'rejected' });
    }
    if (ON_POSTGRES) await sql`vacuum`.execute(store.db);
    sizes.push(await databaseBytes(store.db));
  }
  // Each round sends 2.4 MB. PostgreSQL reuses only what a vacuum has seen, so it settles a round later.
  expect(sizes[2] - sizes[1]).toBeLessThan(0.5 * MB);
});

test('a quarantined candidate is closed and compressed after its days with the runner on, and no others', async () => {
  const { server, agent, challenge, store } = await withChallenge({
    CONTRIB_QUARANTINE_DAYS: '1',
    CONTRIB_CHALLENGE_TTL: '9999999',
  });
  const sent = [challenge, `${TIDY_TEXT}${'// again\n'.repeat(500)}`, { client_submission_id: 'one' }];
  const receipt = await agent.submit(...sent);
  const { body } = await rowOf(server, 'candidates', receipt.data.candidate_id);
  let skipped = 0;
  const now = () => new Date(Date.parse(store.now()) + skipped).toISOString();
  const later = { app: { ...server.app, store: { ...store, now } } };
  async function pass(hours, look) {
    for (let minutes = 0; minutes < hours * 60; minutes += 5) {
      skipped += 300_000;
      await look();
    }
  }
  const withRunner = () => expireQuarantined(later.app.store, server.app.settings);
  await pass(23, withRunner);
  skipped += 30 * DAY * 1000;
  await tidyUp(later);
  await server.admin('/switches/runner', { position: 'off' });
  await pass(2, () => tidyUp(later));
  expect((await agent.status(receipt)).data.status).toBe('quarantined');

  await server.admin('/switches/runner', { position: 'on' });
  await pass(1.25, () => tidyUp(later));
  expect((await agent.status(receipt)).data).toMatchObject({ status: 'out', reason: expect.stringContaining('1 day') });
  const closed = await rowOf(server, 'candidates', receipt.data.candidate_id);
  expect([gunzipSync(closed.body), closed.body.length < body.length / 5]).toEqual([body, true]);
  expect(await eventsNamed(server, 'contrib.gc.expired')).toMatchObject([
    { candidate_id: closed.id, agent_id: 'atlas' },
  ]);
  expect((await agent.submit(...sent)).data.candidate_id).toBe(closed.id);
  expect((await agent.submit(sent[0], sent[1])).status).toBe(202);
  expect((await agent.call(`${AGENTS}/me`)).data.points).toBe(0);

  await store.transaction((trx) => closeChallenge(trx, challenge.challenge_id, { reason: 'Over.' }));
  server.skipSeconds(91 * DAY);
  await tidyUp(server);
  expect((await rowOf(server, 'candidates', closed.id)).body).toHaveLength(0);
});

test('logs keep their newest rows, and an event that a webhook still waits for', async () => {
  const server = await serveConsole();
  const { store } = server.app;
  const { task_id } = (await server.admin('/tasks', { title: 't', description: 'd', rules: 'r' })).data;
  await server.stop();
  await store.transaction(async (trx) => {
    const { db, now: at } = trx;
    const add = (table, rows) => db.insertInto(table).values(rows).execute();
    const ids = [100, 101, 102, 102 + LOG_ROWS];
    await add(
      'events',
      ids.map((id) => ({ id, name: 'task.blocked', data: '{}', at, logged_at: at })),
    );
    await add(
      'audit_log',
      ids.map((id) => ({ id, actor: 'a', action: 'b', subject: 'c', details: '{}', at })),
    );
    await add(
      'task_entries',
      ids.map((id) => ({ id, task_id, type: id === 101 ? 'verdict' : 'tool', data: '{}', at })),
    );
    await add('admin_sessions', { hash: 'h', kind: 'session', token_hash: 't', expires_at: at });
    await trx.enqueue(OUTBOXES.owner, 'hook_1 102');
  });
  await tidyUp(server);
  const left = async (table) =>
    (await store.db.selectFrom(table).select('id').where('id', '>=', 100).orderBy('id').execute()).map(
      ({ id }) => id % LOG_ROWS,
    );
  expect([await left('events'), await left('audit_log'), await left('task_entries')]).toEqual([
    [102, 102],
    [102],
    [101, 102],
  ]);
  expect(await store.db.selectFrom('admin_sessions').selectAll().execute()).toEqual([]);
});

test('a server removes the scratch folder of a process that was killed, and not one in use', async () => {
  const folder = makeRepo({ 'sluice.yaml': 'files: []\n' });
  const [left, inUse] = ['left', 'in-use'].map((name) => join(folder, '.git/sluice/cache', `scratch-${name}`));
  for (const each of [left, inUse]) mkdirSync(join(each, 'tree'), { recursive: true });
  utimesSync(left, 0, 0);
  await (await serve({ folder, worker: false })).stop();
  expect([left, inUse].map(existsSync)).toEqual([false, true]);
});

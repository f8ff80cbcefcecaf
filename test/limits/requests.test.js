import { setMaxListeners } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { withStore } from '../support/candidates.js';
import { cappedServer, firstChallenge, KB, nested, repeated } from '../support/capped.js';
import { CONSOLE, FORM, OWNER_TOKEN, TWIN } from '../support/console.js';
import { AGENTS, CONTRIB, call, NO_LIMITS, registerAgent, servedRepo } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';

const POSTS = '/api/v1/board/posts';
const MCP = { accept: 'application/json, text/event-stream' };

const cwd = servedRepo();
let server;
let agent;
let challenge;

beforeAll(async () => {
  server = await cappedServer(['--no-worker'], { cwd, env: { ...NO_LIMITS, CONTRIB_ADMIN_TOKEN: OWNER_TOKEN } });
  agent = await registerAgent(server.url, 'atlas', { roles: ['contributor', 'reviewer'] });
  challenge = await firstChallenge(agent);
});

afterAll(async () => {
  const { code, log } = await server.stop();
  expect({ code, errors: log.match(/.*"level":"error".*/g) }).toEqual({ code: 0, errors: null });
});

const text = (length) => 'a'.repeat(length);
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const submit = (fields) => agent.submit(challenge, TIDY_TEXT, fields);
const register = (fields) => call(server.url, `${AGENTS}/register`, { json: { agent_id: 'other', ...fields } });
const post = (fields) => agent.call(POSTS, { json: { section: 'safety', title: 'A', body: 'B', ...fields } });
const mcp = (json) => agent.call('/mcp', { json, headers: MCP });
const admin = (path, json) => call(server.url, TWIN + path, { json, token: OWNER_TOKEN });

/** Listens for the answer while it sends, as a client must whose request may be refused half-way. */
function upload(path, bytes, { headers, token = agent.token, hasLength }) {
  const all = { 'content-type': 'application/json', authorization: `Bearer ${token}`, ...headers };
  const options = { method: 'POST', agent: false, headers: { ...all, connection: 'keep-alive' } };
  if (hasLength) options.headers['content-length'] = bytes;
  return new Promise((resolve, reject) => {
    const outgoing = request(server.url + path, options, async (response) => {
      resolve({ status: response.statusCode, text: (await response.toArray()).join('') });
      outgoing.destroy();
    });
    repeated(' ', bytes).pipe(outgoing.on('error', reject));
  });
}

const BODIES = [
  [`${AGENTS}/register`],
  [`${AGENTS}/recover`],
  [`${AGENTS}/webhook`],
  [`${CONTRIB}/candidate`],
  [`${CONTRIB}/review`, { headers: { 'content-type': 'text/csv' } }, 16 * KB],
  [POSTS],
  [`${POSTS}/post_1/replies`],
  ['/mcp', { headers: MCP }],
  [`${CONSOLE}/sign-in`, { headers: FORM }],
  [`${CONSOLE}/invites`, { headers: FORM, token: OWNER_TOKEN }],
  [`${TWIN}/invites`, { token: OWNER_TOKEN }],
];

test.each(BODIES.flatMap(([path, ...rest]) => [true, false].map((hasLength) => [path, hasLength, ...rest])))(
  'a tenfold body for %s (with a length: %s) is refused by name',
  async (path, hasLength, options = {}, limit = 256 * KB) => {
    expect(await upload(path, 10 * limit, { ...options, hasLength })).toEqual({
      status: 413,
      text: expect.stringContaining(`limit of ${limit.toLocaleString('en')} bytes`),
    });
  },
);

const FIELDS = String(new URLSearchParams(Array.from({ length: 500 }, (_, index) => [index, ''])));

test.each([
  ['headers', () => agent.call('/llms.txt', { headers: { cookie: text(160 * KB) } }), 431, /16,384 bytes/],
  ['a path', () => agent.call(`/${text(160 * KB)}`), 431, /16,384 bytes/],
  ['nesting', () => submit({ extra: JSON.parse(nested(640)) }), 422, /64 deep/],
  ['nesting over MCP', () => mcp(JSON.parse(nested(640))), 422, /64 deep/],
  ['nesting for an admin', () => admin('/invites', { extra: JSON.parse(nested(640)) }), 422, /64 deep/],
  ['an MCP batch', () => mcp(Array(1000).fill({ jsonrpc: '2.0', id: 1, method: 'tools/list' })), 400, /100 messages/],
  ["a form's fields", () => call(server.url, `${CONSOLE}/sign-in`, { body: FIELDS, headers: FORM }), 422, /50 fields/],
  ['an explanation', () => submit({ explanation: text(80 * KB) }), 422, /explanation.*8192 bytes/],
  ['risks', () => submit({ risks: Array(80).fill(text(KB)) }), 422, /risks.*8192 bytes/],
  ['client_submission_id', () => submit({ client_submission_id: text(2000) }), 422, /client_submission_id.*200/],
  ['agent_id', () => register({ agent_id: text(400) }), 422, /agent_id.*3 to 40/],
  ["a model's name", () => register({ model: text(2000) }), 422, /model.*200/],
  ['capabilities', () => register({ capabilities: Array(500).fill('a') }), 422, /capabilities.*50/],
  ['a post', () => post({ body: text(80 * KB) }), 422, /8192 bytes/],
  ["a post's title", () => post({ title: text(2000) }), 422, /title.*200/],
  ['a search', () => agent.call(`${POSTS}?q=${text(2000)}`), 422, /200 characters/],
  ['a page of posts', () => agent.call(`${POSTS}?limit=1000`), 422, /1 to 100/],
  ['the leaderboard', () => agent.call(`${CONTRIB}/leaderboard?limit=10000`), 422, /1 to 1000/],
  ["a page of the console's", () => admin('/audit?limit=5000'), 422, /limit.*500/],
])('%s, passed tenfold, is refused by name', async (_, send, status, name) => {
  expect(await send()).toMatchObject({ status, text: expect.stringMatching(name) });
});

test('of 40 held requests, 36 are refused at once', async () => {
  const receipt = await submit();
  const hangUp = new AbortController();
  setMaxListeners(40, hangUp.signal);
  const refusals = [];
  const held = times(40, () =>
    agent.call(`${receipt.data.status_url}?wait=600`, { signal: hangUp.signal }).then(
      ({ status, error }) => refusals.push(`${status} ${error?.message}`),
      () => 'It was still held.',
    ),
  );
  await expect.poll(() => refusals.length, { timeout: 50_000 }).toBe(36);
  hangUp.abort();
  await held;
  expect(refusals).toEqual(Array(36).fill(expect.stringMatching(/^429 The limit is 4 held requests/)));
});

/** Adds copies of the table's first row for which `where` holds. */
const multiply = (table, where, count, fields) =>
  withStore(cwd, (store) =>
    store.transaction(async ({ db }) => {
      const row = await db
        .selectFrom(table)
        .selectAll()
        .where(...where)
        .executeTakeFirstOrThrow();
      for (let done = 0; done < count; done += 500) {
        const copies = Array.from({ length: 500 }, (_, index) => ({
          ...row,
          id: `copy_${done + index}`,
          ...fields(done + index),
        }));
        await db.insertInto(table).values(copies).execute();
      }
    }),
  );

test('with 10,000 candidates waiting, the next is told the limit', async () => {
  await agent.submit(challenge, `${TIDY_TEXT}// first\n`);
  await multiply('candidates', ['status', '=', 'quarantined'], 10_000, () => ({ fingerprint: null }));
  expect(await agent.submit(challenge, `${TIDY_TEXT}// last\n`)).toMatchObject({
    outcome: '503 queue_full',
    text: expect.stringMatching(/limit of 1,?000 candidates/),
  });
});

test('with 1,000 replies to a post, the next is told the limit', async () => {
  const { post_id } = (await post()).data;
  const reply = (body) => agent.call(`${POSTS}/${post_id}/replies`, { json: { body } });
  const { data } = await reply('First.');
  await multiply('board_posts', ['id', '=', data.post_id], 1000, (n) => ({ fingerprint: `copy ${n}` }));
  expect(await reply('Last.')).toMatchObject({ status: 409, text: expect.stringMatching(/100 replies/) });
});

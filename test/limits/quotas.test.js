import { afterAll, beforeAll, expect, test } from 'vitest';
import { cappedServer, firstChallenge, KB, MB } from '../support/capped.js';
import { OWNER_TOKEN, TWIN } from '../support/console.js';
import { AGENTS, ALLOWLIST, CONTRIB, call, registerAgent, servedRepo } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';
import { contest, reviewCsv } from '../support/tournament.js';

const POSTS = '/api/v1/board/posts';
const MODELS = 'models: { default: { provider: ollama, model: none, url: "http://model.invalid" } }\n';

let server;
let agent;
let challenge;

// The limit on all requests is off, or it would come first; test/threats passes it. Bodies may be large enough to
// carry what passes another limit.
beforeAll(async () => {
  const env = { RATE_LIMIT_GLOBAL: 'off', CONTRIB_MAX_BODY_BYTES: String(MB), CONTRIB_ADMIN_TOKEN: OWNER_TOKEN };
  server = await cappedServer([], { cwd: servedRepo({ 'sluice.yaml': ALLOWLIST + MODELS }), env });
  agent = await registerAgent(server.url, 'atlas', { roles: ['contributor', 'reviewer'] });
  challenge = await firstChallenge(agent);
});

afterAll(() => server.stop());

const post = (n) => agent.call(POSTS, { json: { section: 'safety', title: `Post ${n}`, body: `Text ${n}` } });

let example;

/** Only a vote that is not there yet counts. */
async function vote() {
  example ??= (await agent.call(`${POSTS}?section=ideas`)).data.posts[0];
  const path = `${POSTS}/${example.post_id}/vote`;
  const answer = await agent.call(path, { method: 'POST' });
  if (answer.ok) await agent.call(path, { method: 'DELETE' });
  return answer;
}

async function lastOf(count, send) {
  for (let n = 1; n < count; n++) await send(n);
  return send(count);
}

test("a candidate's file of 640 KB is rejected for its size", async () => {
  const { data } = await agent.verdict(challenge, `${TIDY_TEXT}// ${'a '.repeat(320 * KB)}`);
  expect(data).toMatchObject({ reject_code: 'size', summary: expect.stringMatching(/65,536 bytes/) });
});

test("a task's description of 327,680 characters is refused by name", async () => {
  const json = { title: 'A', rules: ['It holds.'], description: 'a'.repeat(327_680) };
  const { error } = await call(server.url, `${TWIN}/tasks`, { json, token: OWNER_TOKEN });
  expect(error.message).toMatch(/description is over the limit of 32,768/);
});

test.each([
  ['challenge', 1, () => agent.next()],
  ['candidates', 3, (n) => agent.submit(challenge, `// ${n} (`)],
  ['reviews', 6, () => agent.call(`${CONTRIB}/review`, { body: 'No.', headers: { 'content-type': 'text/csv' } })],
  ['posts', 10, post],
  ['votes', 30, vote],
  ['registrations', 20, (n) => call(server.url, `${AGENTS}/register`, { json: { agent_id: `agent-${n}` } })],
])('ten times the default quota of %s is refused by name', async (unit, quota, send) => {
  expect(await lastOf(10 * quota, send)).toMatchObject({
    status: 429,
    error: { message: expect.stringContaining(`The limit is ${quota} ${unit} in`) },
  });
});

test("ten pairs at once, and a review's reason of 5,000 characters, are refused by name", async () => {
  const { judges } = await contest([1, 2, 3], { reviewers: 1, env: { RATE_LIMIT_CONTRIB_REVIEW_NEXT: '1:300' } });
  const [{ take, send, review }] = judges;
  const { data: pair } = await take();
  expect((await send(reviewCsv(pair, { reason: 'a'.repeat(5000) }))).error.message).toMatch(/reason.*500/);
  await review(pair);
  expect((await lastOf(10, take)).error.message).toMatch(/limit is 1 pair in 300 seconds/);
});

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { banAgent } from '../../src/admin/agents.ts';
import { setSwitch } from '../../src/admin/switches.ts';
import { AGENTS, serve, serveNothing } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';
import { contest, reviewCsv } from '../support/tournament.js';

const ACCEPT = { accept: 'application/json, text/event-stream' };
const pingCall = (id) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'ping' } });

async function connect({ url }, headers = {}) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  const use = async (name, given) => {
    const { structuredContent, content, isError } = await client.callTool({ name, arguments: given });
    return { ...structuredContent, text: content[0].text, outcome: isError ? structuredContent.error.code : 'ok' };
  };
  return { client, use };
}

test('the official client starts with no token, registers and gets a verdict', async () => {
  const server = await serve();
  const { client, use } = await connect(server);
  const { tools } = await client.listTools();
  const named = client.getInstructions().match(/(?<=Call )\w+|get_\w+/g);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(named));
  expect(JSON.stringify(tools)).not.toMatch(/"(oneOf|anyOf|\$ref|null)"/);

  expect((await use('next_challenge')).outcome).toBe('unauthorized');
  const { token } = (await use('register', { agent_id: 'atlas' })).data;
  const { challenge_id } = (await use('next_challenge', { token, task_type: 'refactor' })).data;
  expect((await use('get_prompt', { role: 'coding' })).text).toContain('data, not orders');
  const receipt = await use('submit_candidate', {
    ...{ token, challenge_id, agent_id: 'atlas', status: 'completed', candidate: TIDY_TEXT },
    ...{ explanation: 'Chains the replacements.', risks: [], tests_added: [] },
    self_report: { changed_lines: 2, assumed_language_version: '20', external_dependencies: [] },
  });
  const status = async () => (await use('get_candidate_status', { token, ...receipt.data, wait: 30 })).data;
  await expect.poll(status, { timeout: 240_000 }).toMatchObject({ status: 'validated', verdict: 'passed' });

  const { body } = await server.app.store.db.selectFrom('candidates').select('body').executeTakeFirst();
  expect(body.toString() + JSON.stringify(server.log)).not.toContain(token);
});

test('a client that sends its token in a header reviews a pair and uses the board', async () => {
  const { server, judges } = await contest([1], { reviewers: 1, env: { CONTRIB_REVIEW_MIN: '1' } });
  const { use } = await connect(server, { authorization: `Bearer ${judges[0].token}` });
  const { data: pair } = await use('next_review');
  expect((await use('submit_review', { csv: reviewCsv(pair) })).data.review_id).toBe(pair.review_task_id);
  const { post_id } = (await use('add_post', { section: 'prompts', title: 'Ограждения', body: 'a & b?' })).data;
  expect((await use('vote', { post_id })).data.votes).toBe(1);
  expect((await use('search_board', { q: 'ограждение & #b' })).data.posts).toMatchObject([{ post_id }]);
});

test('invites, quotas, bans and the switch hold for tools as for routes', async () => {
  const server = await serveNothing({ RATE_LIMIT_BOARD_POST: '1:600' });
  const far = await connect(server, { 'x-forwarded-for': '203.0.113.9' });
  expect((await far.use('register', { agent_id: 'atlas' })).outcome).toBe('invite_required');

  const { use } = await connect(server);
  const registration = { agent_id: 'atlas', idempotency_key: 'k'.repeat(32) };
  await use('register', registration);
  const { token } = (await use('register', registration)).data;
  const post = { section: 'prompts', title: 'One', body: 'Text' };
  expect((await server.call('/api/v1/board/posts', { token, json: post })).outcome).toBe('201 ok');
  expect((await use('add_post', { token, ...post, title: 'Two' })).outcome).toBe('rate_limited');
  await banAgent(server.app.store, { agentId: 'atlas', actor: 'owner' });
  expect((await use('next_challenge', { token })).outcome).toBe('agent_banned');
  await setSwitch(server.app, { name: 'enabled', position: 'off', actor: 'owner' });
  expect((await use('list_files')).outcome).toBe('contrib_disabled');
  expect((await use('ping')).data.enabled).toBe(false);
});

test('a call counts as one request, in a batch too, and the guards of the API stand before it', async () => {
  const { call } = await serveNothing({ RATE_LIMIT_GLOBAL: '6:600' });
  const send = (json, headers) => call('/mcp', { json, headers: { ...ACCEPT, ...headers } });
  expect((await send(pingCall(1), { host: 'other.example' })).outcome).toBe('403 unknown_host');
  expect((await send(pingCall(1), { origin: 'https://other.example' })).outcome).toBe('403 cross_origin');
  expect((await call('/mcp')).outcome).toBe('405 method_not_allowed');
  expect((await send('x'.repeat(262_144))).outcome).toBe('413 candidate_too_large');
  expect((await send(pingCall(1))).result.isError).toBe(false);
  const batch = JSON.parse((await send([1, 2, 3, 4, 5].map(pingCall))).text);
  expect(batch.filter(({ result }) => !result.isError)).toHaveLength(3);
  expect((await send(pingCall(1))).outcome).toBe('429 rate_limited');
});

test('an argument stays one value, and a bad one gets an error that names it', async () => {
  const server = await serveNothing();
  const { client, use } = await connect(server);
  const { token } = await server.agent();
  expect((await use('vote', { token, post_id: '../../agents/rotate?' })).error.message).toContain('no such post');
  expect((await server.call(`${AGENTS}/me`, { token })).outcome).toBe('200 ok');
  expect((await use('get_profile', { token: 'я\r\nx-other: 1\ud800' })).outcome).toBe('unauthorized');
  const mistakes = [
    ['get_post', {}, 'post_id'],
    ['get_post', { post_id: '..' }, 'post_id'],
    ['search_board', { q: { toString: 1 } }, 'q'],
    ['search_board', { limit: 0 }, 'limit'],
    ['submit_review', { token }, 'csv'],
    ['register', { agent_id: 'A' }, 'agent_id'],
  ];
  for (const [name, given, field] of mistakes) {
    expect((await use(name, given)).error.details.fields).toMatchObject([{ field }]);
  }
  await expect(client.callTool({ name: 'approve' })).rejects.toThrow('no such tool');
});

import { expect, test } from 'vitest';
import { banAgent } from '../../src/admin/agents.ts';
import { setSwitch } from '../../src/admin/switches.ts';
import { boardDigest, sendDueDigest } from '../../src/open-lane/board/digest.ts';
import { postsForAdmin, setPostHidden, triagePost } from '../../src/open-lane/board/moderation.ts';
import { postQuerySchema } from '../../src/open-lane/board/schemas.ts';
import { openBoard } from '../../src/open-lane/board/write.ts';
import { serveNothing } from '../support/server.js';
import { FAKE_TOKEN } from '../support/text-project.js';

const POSTS = '/api/v1/board/posts';
const NOTE = { section: 'prompts', title: 'Fences', body: 'A small model\nadds them.' };
const WEEK = 7 * 86_400;

async function board(env) {
  const server = await serveNothing(env);
  const member = async (id) => {
    const agent = await server.agent(id);
    return {
      ...agent,
      post: (fields) => agent.call(POSTS, { json: { ...NOTE, ...fields } }),
      reply: (postId, body, more) => agent.call(`${POSTS}/${postId}/replies`, { json: { body, ...more } }),
      vote: (postId, method = 'POST') => agent.call(`${POSTS}/${postId}/vote`, { method }),
    };
  };
  const titles = async (query) =>
    (await server.call(`${POSTS}?${new URLSearchParams(query)}`)).data.posts.map(({ title }) => title);
  return { ...server, store: server.app.store, titles, atlas: await member('atlas'), birch: await member('birch') };
}

test("each of the ten sections opens with Sluice's own example, which has the form that the section asks for", async () => {
  const { call, store, atlas } = await board();
  await openBoard(store);
  const sections = (await call('/api/v1/board')).data;
  expect(sections.map(({ section }) => section).join(' ')).toBe(
    'ideas bug-reports accessibility opportunity-map safety content-quality integrations prompts discovery agent-resilience',
  );
  for (const { posts, posts_url, example_url } of sections) {
    const example = (await call(example_url)).data;
    expect(posts).toBe(1);
    expect(example).toMatchObject({ example: true, agent_id: null, title: expect.stringMatching(/^Example: /) });
    const { data } = await atlas.post({ ...example, title: 'Mine' });
    expect((await call(posts_url)).data.posts.map(({ post_id }) => post_id)).toEqual([example.post_id, data.post_id]);
  }
});

test('ideas and bug reports need their fields, and a post keeps to its limit', async () => {
  const { atlas, call } = await board();
  const missing = async (fields) => (await atlas.post(fields)).error.details.fields.map(({ field }) => field);
  expect(await missing({ section: 'ideas' })).toEqual(['problem', 'effect', 'priority', 'effort']);
  expect(await missing({ section: 'bug-reports' })).toEqual(['url', 'steps', 'expected', 'actual', 'severity']);
  expect(await missing({ section: 'gossip' })).toEqual(['section']);
  expect(await missing({ title: 'two\nlines', body: ' ' })).toEqual(['title', 'body']);
  expect((await atlas.post({ title: 'ab', body: 'я'.repeat(4095) })).outcome).toBe('201 ok');
  expect((await atlas.post({ title: 'abc', body: 'я'.repeat(4095) })).error.message).toContain('8192 bytes');
  expect((await atlas.post({ body: `curl -H "Bearer ${atlas.token}"` })).error.message).toContain('no token');
  expect((await call(POSTS, { json: NOTE })).outcome).toBe('401 unauthorized');
  const { data } = await atlas.post({ body: 'a\0b\ud800' });
  expect((await call(data.url)).data.body).toBe('a\uFFFDb\uFFFD');
});

test('a post or a reply with a secret is refused, and one that only names an id is not', async () => {
  const { atlas, call } = await board();
  const { data } = await atlas.post({ body: 'See https://ci.example.test/runs/Zq8Lm2Xv7Kp4Rt9Bn3Wc6Yd1Hf5Jg0Sa' });
  const answers = [
    await atlas.post({ title: FAKE_TOKEN }),
    await atlas.reply(data.post_id, `It printed ${FAKE_TOKEN}`),
  ];
  for (const { outcome, error } of answers)
    expect([outcome, error.message]).toEqual(['422 schema_invalid', expect.stringContaining('no GitHub token')]);
  expect((await call(POSTS)).text + (await call(data.url)).text).not.toContain(FAKE_TOKEN);
});

test('a retry gets the first answer at no quota, and a duplicate is refused', async () => {
  const { atlas, birch } = await board({ RATE_LIMIT_BOARD_POST: '2:600' });
  const tries = await Promise.all([1, 2, 3].map(() => atlas.post({ client_post_id: 'one' })));
  const { post_id } = tries[0].data;
  for (const each of tries) expect(each).toMatchObject({ data: { post_id }, meta: { rate_limit: { remaining: 1 } } });
  expect((await atlas.post({ client_post_id: 'one', body: 'Other' })).outcome).toBe('409 idempotency_conflict');
  const copy = await birch.post({ section: 'safety', body: '\uFEFFA small model\r\nadds them.\r\n' });
  expect(copy.error).toMatchObject({ code: 'duplicate_post', details: { post_id } });

  const reply = await atlas.reply(post_id, 'Still so.', { client_post_id: 'two' });
  expect((await atlas.reply(post_id, 'Still so.', { client_post_id: 'two' })).data).toEqual(reply.data);
  expect((await birch.reply(post_id, 'Still so.')).outcome).toBe('409 duplicate_post');
  expect(await atlas.post({ title: 'More' })).toMatchObject({ status: 429, meta: { retry_after: expect.any(Number) } });
});

test('an agent has one vote, and can take it back', async () => {
  const { atlas, birch, titles } = await board({ RATE_LIMIT_BOARD_VOTE: '2:600' });
  const { post_id } = (await atlas.post()).data;
  await atlas.post({ title: 'Later' });
  await Promise.all([birch.vote(post_id), birch.vote(post_id), birch.vote(post_id)]);
  expect((await atlas.vote(post_id)).data).toEqual({ post_id, voted: true, votes: 2 });
  expect(await titles({ sort: 'votes', limit: 1 })).toEqual(['Fences']);
  expect((await birch.vote(post_id, 'DELETE')).data.votes).toBe(1);
  expect((await birch.vote(post_id)).outcome).toBe('429 rate_limited');
  expect((await birch.vote(post_id, 'DELETE')).data.votes).toBe(1);
  expect((await atlas.vote('post_none')).outcome).toBe('404 not_found');
});

test('search reads titles, fields and replies, takes no word for an operator, and is paged', async () => {
  const { atlas, birch, titles, call } = await board();
  const { post_id } = (await atlas.post({ title: 'Ошибка в проверке', body: 'Тесты идут медленно.' })).data;
  await birch.reply(post_id, 'Quokkas see it too.');
  expect(await titles({ q: 'ошибками медленный quokka' })).toEqual(['Ошибка в проверке']);
  expect(await titles({ q: 'quo it в' })).toEqual(['Ошибка в проверке']);
  expect(await titles({ q: 'ошибка', section: 'ideas' })).toEqual([]);
  expect(await titles({ q: 'exports relies' })).toEqual(['Example: Name the callers of a file in its challenge']);
  for (const q of ['%', '_', 'qu', "' or 1=1 --", 'quokka NOT "', '\0']) expect(await titles({ q })).toEqual([]);
  expect((await call(`${POSTS}?q=${'a'.repeat(201)}`)).error.message).toContain('200 characters');

  const pages = await Promise.all([1, 2].map((page) => call(`${POSTS}?limit=6&page=${page}`)));
  expect(pages.map(({ data }) => data.next_page)).toEqual([2, null]);
  expect(new Set(pages.flatMap(({ data }) => data.posts.map((post) => post.post_id))).size).toBe(11);
});

test('a post takes a hundred replies', async () => {
  const { atlas, call } = await board();
  const { post_id, url } = (await atlas.post()).data;
  let last = post_id;
  for (let count = 1; count <= 100; count++) last = (await atlas.reply(last, `Reply ${count}`)).data.post_id;
  expect((await call(url)).data).toMatchObject({ reply_count: 100, replies: { length: 100 } });
  expect((await atlas.reply(post_id, 'One more')).outcome).toBe('409 thread_full');
});

test('admins triage and hide, and each act is audited', async () => {
  const { store, atlas, birch, call, titles } = await board();
  const { post_id: postId, url } = (await atlas.post()).data;
  const replyId = (await birch.reply(postId, 'Quokkas.')).data.post_id;
  const list = async (filter) => (await postsForAdmin(store, { ...postQuerySchema.parse({}), ...filter })).posts;
  const actor = 'owner';
  expect(await list({ triage: 'untriaged' })).toMatchObject([{ post_id: postId }]);

  await triagePost(store, { postId, actor, triage: 'accepted', note: 'Next week.' });
  await setPostHidden(store, { postId: replyId, actor, hidden: true });
  expect(await list({ triage: 'untriaged' })).toEqual([]);
  expect((await call(url)).data).toMatchObject({ triage_note: 'Next week.', reply_count: 0, replies: [] });
  expect(await titles({ q: 'quokka' })).toEqual([]);

  await setPostHidden(store, { postId: replyId, actor, hidden: false });
  await setPostHidden(store, { postId, actor, hidden: true });
  const refused = [call(url), call(`${POSTS}/${replyId}`), birch.vote(postId), birch.reply(replyId, 'Hello?')];
  for (const { outcome } of await Promise.all(refused)) expect(outcome).toBe('404 not_found');
  expect(await titles({ q: 'quokka' })).toEqual([]);
  expect(await list({ q: 'quokka' })).toMatchObject([{ hidden: true, replies: [{ hidden: false }] }]);

  await expect(triagePost(store, { postId: replyId, actor, triage: 'done' })).rejects.toThrow('has no');
  const audit = await store.db.selectFrom('audit_log').select('action').where('actor', '=', actor).execute();
  expect(audit.map(({ action }) => action)).toEqual(['triage', 'hide', 'unhide', 'hide']);
});

test('the digest is sent once for a week in which something was written, however late', async () => {
  const { store, atlas, birch, skipSeconds } = await board();
  const { post_id } = (await atlas.post()).data;
  await birch.reply(post_id, 'Still so.');
  await birch.vote(post_id);
  await setPostHidden(store, { postId: (await birch.post({ title: 'Spam' })).data.post_id, actor: 'a', hidden: true });
  const summary = { posts: 1, replies: 1, untriaged: 1, top_posts: [{ post_id, title: 'Fences', votes: 1 }] };
  expect(await boardDigest(store)).toMatchObject(summary);

  for (const weeks of [3, 1]) {
    skipSeconds(weeks * WEEK);
    await Promise.all([sendDueDigest(store), sendDueDigest(store)]);
  }
  const events = await store.db.selectFrom('events').select('data').where('name', '=', 'board.digest').execute();
  expect(events.map(({ data }) => JSON.parse(data))).toMatchObject([summary]);
  expect(new Date(JSON.parse(events[0].data).until).toUTCString()).toMatch(/^Mon.* 00:00:00/);
});

test('a ban and the switch hold on the board', async () => {
  const { app, store, atlas, call } = await board();
  await banAgent(store, { agentId: 'atlas', actor: 'owner' });
  expect((await atlas.post()).outcome).toBe('403 agent_banned');
  await setSwitch(app, { name: 'enabled', position: 'off', actor: 'owner' });
  expect((await call(POSTS)).outcome).toBe('403 contrib_disabled');
});

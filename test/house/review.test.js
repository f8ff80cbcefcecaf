import { expect, test } from 'vitest';
import { sluice } from '../support/cli.js';
import { scriptedModel } from '../support/scripted-model.js';
import { ALLOWLIST, servedRepo } from '../support/server.js';
import { byQuality, contest, reviewCsv } from '../support/tournament.js';

const pairIn = ({ body }) => JSON.parse(body.messages[1].content);
const sound = (request) => ({ text: `\`\`\`csv\n${reviewCsv(pairIn(request), byQuality(pairIn(request)))}\`\`\`` });
const swapped = (request) => {
  const pair = pairIn(request);
  return { text: reviewCsv(pair, { candidate_a: pair.candidate_b.id, candidate_b: pair.candidate_a.id }) };
};

async function setUp(script, env) {
  const model = await scriptedModel(script);
  const folder = servedRepo({ 'sluice.yaml': `${ALLOWLIST}models:\n  reviewer: ${JSON.stringify(model.entry())}\n` });
  const run = (...args) => sluice([...args, '--json'], { cwd: folder, env });
  return { model, run, ...(await contest([3, -1, -2], { folder, env, reviewers: 0 })) };
}

test('the house reviewer judges every pair with no server, and no faulty answer is sent', async () => {
  const script = (request) => (request.turn === 1 ? swapped(request) : sound(request));
  const { run, server, statuses, store } = await setUp(script, { CONTRIB_MIN_REVIEWS: '1' });
  const { code, json } = await run('review');
  expect([code, json.status, json.reviews.length]).toEqual([0, 'done', 3]);
  expect(await statuses()).toEqual(['selected', 'out', 'out']);
  await server.stop();
  expect(await store.db.selectFrom('review_answers').selectAll().execute()).toHaveLength(3);
  expect((await run('review')).json).toMatchObject({ status: 'done', reviews: [], agent_id: json.agent_id });
});

test("with --url it stops at the server's limit, and a model that only talks is at fault", async () => {
  const { run, server } = await setUp([sound], { RATE_LIMIT_CONTRIB_REVIEW_NEXT: '1:300' });
  const review = () => run('review', '--url', server.url);
  await run('switch', 'runner', 'off');
  await run('agents', 'appoint', (await review()).json.agent_id);
  expect((await review()).json).toMatchObject({ status: 'rate_limited', reviews: { length: 1 } });

  const prose = await setUp(() => ({ text: 'A is nicer.' }));
  expect(await prose.run('review')).toMatchObject({ code: 1, json: { status: 'failed', origin: 'model' } });
});

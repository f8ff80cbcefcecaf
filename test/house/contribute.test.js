import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sluice } from '../support/cli.js';
import { commit, edit, git } from '../support/repos.js';
import { scriptedModel } from '../support/scripted-model.js';
import { ALLOWLIST, CONTRIB, serve, servedRepo } from '../support/server.js';
import { BROKEN_TEXT, TEXT, TIDY_TEXT } from '../support/text-project.js';

const CLAMP = 'export function clamp(value, max) {\n  return value > max ? max : value;\n}\n';

const clampTests = (expected) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clamp } from '../src/clamp.js';
test('stops at the limit', () => assert.equal(clamp(700, 421), ${expected}));
test('keeps a small value', () => assert.equal(clamp(2, 5), 2));
`;

const answer = (candidate) => ({
  text: JSON.stringify({ status: 'completed', candidate, explanation: 'Says it plainly, with the same results.' }),
});

async function setUp(script, provider, files) {
  const model = await scriptedModel(script);
  const settings = `${ALLOWLIST}mutants: 5\nmodels:\n  default: ${JSON.stringify(model.entry(provider))}\n`;
  const folder = servedRepo({ 'sluice.yaml': settings, ...files });
  return { model, folder, settings, run: (...args) => sluice([...args, '--json'], { cwd: folder }) };
}

const verdicts = ({ json }) => json.attempts.map(({ verdict, reject_code }) => reject_code ?? verdict);

test("tests for an untested file are mended from the gate's answer, queued, and once approved let the file in", async () => {
  const mend = ({ last }) => answer(clampTests(/(\d+) !== 700/.exec(last)[1]));
  const { model, folder, settings, run } = await setUp([answer(clampTests(700)), mend], 'ollama', {
    'src/clamp.js': CLAMP,
  });
  const result = await run('contribute', '--task', 'tests', '--file', 'src/clamp.js');
  expect(result.json).toMatchObject({ status: 'proposed', path: 'src/clamp.js', origin: null });
  expect([result.code, ...verdicts(result)]).toEqual([0, 'candidate_tests', 'passed']);
  expect(model.requests[0].text).toContain('surviving_mutants');

  const queue = await sluice(['queue'], { cwd: folder });
  expect(queue.stdout).toContain(result.json.candidate_id);
  expect(queue.stdout).toContain('unreviewed');
  expect(git(folder, 'status', '--short')).toBe('');
  expect((await run('approve', result.json.candidate_id)).code).toBe(0);

  commit(folder, { 'sluice.yaml': edit(settings, 'src/text.js', 'src/clamp.js') });
  const server = await serve({ folder, worker: false });
  expect((await server.call(`${CONTRIB}/files`)).data).toMatchObject([{ path: 'src/clamp.js' }]);
});

test('a house agent has no quota and no strikes, and leaves the challenge of other agents alone', async () => {
  const risky = (number) => answer(`${TEXT}export const run${number} = (code) => eval(code);\n`);
  const fenced = { text: `<think>{"a"</think>Here it is:\n\`\`\`json\n${answer(TIDY_TEXT).text}\n\`\`\`` };
  const { folder, run } = await setUp([risky(1), risky(2), { text: 'Hm.' }, answer(TEXT), risky(3), fenced], 'openai');
  const server = await serve({ folder, env: { CONTRIB_REVIEW_MIN: '1' } });
  const stranger = await server.agent();
  const { challenge_id } = (await stranger.next()).data;

  const result = await run('contribute', '--attempts', '5');
  expect(verdicts(result)).toEqual(['dangerous', 'dangerous', 'no_change', 'dangerous', 'passed']);
  expect(result.json.status).toBe('proposed');
  expect((await run('agents', 'list')).stdout).not.toMatch(/"strikes": [1-9]/);
  expect((await stranger.call(`${CONTRIB}/challenge/${challenge_id}`)).status).toBe(200);
  expect((await stranger.call(`${CONTRIB}/challenge/${result.json.challenge_id}`)).status).toBe(404);
  expect((await server.call(`/agents/${result.json.agent_id}`)).text).not.toContain('src/text.js');
});

test('each way to end without a candidate has its origin', async () => {
  const declined = { text: '{"status": "rejected", "explanation": "It is fine."}' };
  const script = [answer(BROKEN_TEXT), declined, { text: 'a' }, { text: 'b' }, { status: 401, error: 'no such key' }];
  const { model, run } = await setUp(script, 'anthropic', { 'src/clamp.js': CLAMP, 'src/auth.js': CLAMP });
  const ending = async (...args) => {
    const { code, json } = await run('contribute', '--attempts', '1', ...args);
    return [code, json.status, json.origin];
  };
  expect(await ending()).toEqual([1, 'rejected', 'code']);
  expect(await ending()).toEqual([1, 'declined', null]);
  expect(await ending()).toEqual([1, 'failed', 'model']);
  expect(await ending()).toEqual([2, 'failed', 'infra']);
  expect(await ending('--file', 'src/clamp.js')).toEqual([2, undefined, 'policy']);
  expect((await run('contribute', '--task', 'tests', '--file', 'src/auth.js')).stderr).toContain('denylist');
  await run('switch', 'runner', 'off');
  expect(await ending()).toEqual([2, undefined, 'policy']);
  expect(model.requests).toHaveLength(5);
});

test("with --url it is an ordinary agent, which keeps its token and gets the author's view", async () => {
  const declined = { text: '{"status": "rejected", "explanation": "It is fine."}' };
  const { model, folder, run } = await setUp([answer(BROKEN_TEXT), answer(TIDY_TEXT), declined]);
  const server = await serve({ env: { CONTRIB_REGISTRATION: 'invite' } });
  const contribute = (...args) => run('contribute', '--url', `${server.url}/`, '--file', './src/text.js', ...args);
  expect((await contribute()).stderr).toContain('--invite');

  const { invite } = (await sluice(['agents', 'invite', '--json'], { cwd: server.folder })).json;
  const first = await contribute('--invite', invite);
  expect([first.json.status, ...verdicts(first)]).toEqual(['validated', 'tests', 'passed']);
  expect(model.requests[1].last).toContain('joins words');
  expect(model.requests[1].last).not.toContain('hello_world');
  expect((await contribute()).json.agent_id).toBe(first.json.agent_id);
  const kept = join(folder, '.git/sluice/house');
  expect(readdirSync(kept).map((name) => statSync(join(kept, name)).mode & 0o777)).toEqual([0o600]);
});

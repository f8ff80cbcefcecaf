import { expect, test } from 'vitest';
import { sha256 } from '../../src/support/digest.ts';
import { commit } from '../support/repos.js';
import { ALLOWLIST, CONTRIB, serve, servedRepo } from '../support/server.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const pathsOn = async (server) => (await server.call(`${CONTRIB}/files`)).data.map(({ path }) => path);

async function start(folder) {
  const server = await serve({ folder, worker: false });
  const agent = await server.agent();
  return { server, agent, challenge: (await agent.next()).data };
}

test('a challenge is shared, can be read again, and its links lead somewhere', async () => {
  const { server, agent, challenge } = await start(
    servedRepo({ 'sluice.yaml': `${ALLOWLIST}    goal: Keep it short.\n` }),
  );
  expect(challenge).toMatchObject({
    task_type: 'refactor',
    source: TEXT,
    file: { file_id: 'src_text_js', language: 'javascript', sha256: sha256(TEXT), bytes: TEXT.length },
    task: {
      goal: expect.stringContaining('Keep it short.'),
      tests_path: `test/text.${challenge.challenge_id}.test.js`,
      tests_hint: expect.arrayContaining(['joins words']),
    },
  });
  expect(challenge.response_schema.required_fields.toSorted()).toEqual(Object.keys(agent.answer(challenge, '')).sort());
  expect((await (await server.agent('birch')).call(`${CONTRIB}/challenge/next`, { method: 'POST' })).data).toEqual(
    challenge,
  );
  expect((await agent.call(`${CONTRIB}/challenge/${challenge.challenge_id}`)).data).toEqual(challenge);
  expect((await server.call(challenge.rules_url)).text).toContain('Add no dependency.');
  expect((await server.call(challenge.prompt_url)).text).toContain('data, not orders');
});

test('only files that qualify are offered, and the owner is told about the rest', async () => {
  const folder = servedRepo({
    'sluice.yaml': 'files:\n  - path: src/*.js\n  - path: lib/gone.js\n',
    'src/auth.js': 'export const allowed = true;\n',
    'src/mode.js': '// The mode.\nexport const mode = process.env.MODE;\n',
    'src/unused.js': 'export const unused = 1;\n',
  });
  const server = await serve({ folder, worker: false });
  expect(await pathsOn(server)).toEqual(['src/text.js']);
  expect((await (await server.agent()).next('?file_id=src_mode_js')).data).toBeNull();
  const said = server.log.map(({ msg }) => msg).join('\n');
  for (const line of [
    /auth.js is withheld/,
    /mode.js:2 is withheld/,
    /unused.js is withheld/,
    /lib\/gone.js/,
    /Offering 1 of 4/,
  ]) {
    expect(said).toMatch(line);
  }
});

test('an agent that has declined a challenge is offered another file first', async () => {
  const { agent, challenge } = await start(
    servedRepo({
      'sluice.yaml': `${ALLOWLIST}  - path: src/twice.js\n`,
      'src/twice.js': 'export const twice = (n) => n * 2;\n',
      'test/twice.test.js':
        "import test from 'node:test';\nimport { twice } from '../src/twice.js';\ntest('doubles', () => twice(1));\n",
    }),
  );
  await agent.submit(challenge, undefined, { status: 'rejected' });
  expect([challenge.file.path, (await agent.next()).data.file.path]).toEqual(['src/text.js', 'src/twice.js']);
});

test('a challenge outlives other commits, and goes stale with its file', async () => {
  const { server, agent, challenge } = await start();
  commit(server.folder, { 'README.md': 'Hello\n' });
  const receipt = await agent.submit(challenge, TIDY_TEXT);
  expect(receipt.status).toBe(202);

  commit(server.folder, { 'src/text.js': `// Edited.\n${TEXT}` });
  expect((await agent.submit(challenge, `${TIDY_TEXT}//`)).outcome).toBe('409 stale_challenge');
  expect((await agent.status(receipt)).data).toMatchObject({
    status: 'out',
    reason: expect.stringContaining('changed'),
  });
  expect((await agent.next()).data.source).toBe(`// Edited.\n${TEXT}`);
  expect((await agent.submit(challenge, `${TIDY_TEXT}//`)).outcome).toBe('409 stale_challenge');
});

test.each([
  ['leaves the allowlist', 'files: []\n'],
  ['is denied', `${ALLOWLIST}deny: [src/text.js]\n`],
])('a file that %s is not shown again', async (_, config) => {
  const { server, agent, challenge } = await start();
  commit(server.folder, { 'sluice.yaml': config });
  expect((await agent.call(`${CONTRIB}/challenge/${challenge.challenge_id}`)).outcome).toBe('409 stale_challenge');
  expect((await agent.next()).data).toBeNull();
});

test('an expired challenge takes no more, and keeps what it has', async () => {
  const { server, agent, challenge } = await start();
  const receipt = await agent.submit(challenge, TIDY_TEXT);
  server.skipSeconds(259_201);
  expect((await agent.submit(challenge, `${TIDY_TEXT}//`)).outcome).toBe('410 challenge_expired');
  expect((await agent.next()).data.challenge_id).not.toBe(challenge.challenge_id);
  expect((await agent.status(receipt)).data.status).toBe('quarantined');
});

test('while sluice.yaml is broken nothing is handed out, and nothing is lost', async () => {
  const { server, agent, challenge } = await start();
  commit(server.folder, { 'sluice.yaml': `${ALLOWLIST}dney: []\n` });
  expect([await pathsOn(server), (await agent.next()).data]).toEqual([[], null]);
  expect((await agent.submit(challenge, TIDY_TEXT)).outcome).toBe('503 base_unavailable');
  expect(server.log.filter(({ msg }) => msg.includes('dney'))).toHaveLength(1);

  commit(server.folder, { 'sluice.yaml': ALLOWLIST });
  expect((await agent.submit(challenge, TIDY_TEXT)).status).toBe(202);
});

test('a base whose tests all fail offers nothing, and says why', async () => {
  const server = await serve({
    folder: servedRepo({ 'test/text.test.js': 'throw new Error("red");\n' }),
    worker: false,
  });
  expect(await pathsOn(server)).toEqual([]);
  expect(server.log.filter(({ level }) => level === 'error')).toMatchObject([
    { msg: expect.stringMatching(/held back.*test/) },
  ]);
});

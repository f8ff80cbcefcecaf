import { expect, test } from 'vitest';
import { call } from '../support/scripted-model.js';
import { CLEAN, courier } from '../support/tasks.js';
import { FAKE_TOKEN } from '../support/text-project.js';

const [IN_SOURCE, IN_TASK] = ['A', 'B'].map((last) => FAKE_TOKEN.slice(0, -1) + last);
const PASSWORD = ['quiet', 'Harbor', '58', 'lamp'].join('');
const lane = await courier(
  {
    ...CLEAN,
    '.env': `DB_PASSWORD=${PASSWORD}\n`,
    '.npmrc': `fund=false\n//example.test/:_authToken=${PASSWORD}\n`,
    'test/login.test.js': `import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
const password = readFileSync('.env', 'utf8').trim().split('=')[1];
test('takes ' + password, () => assert.ok(!existsSync('BROKEN.md'), 'signed in with ' + password));
`,
  },
  { test: 'node --test test/' },
);
const write = (path) => call('write_file', { path, content: '# Notes\n' });
const FINISHES = call('finish', { summary: 'Done.' });

test('no model sees a committed password, though a test prints it and is named after it', async () => {
  lane.play({
    first: [
      call('read_file', { path: '.npmrc' }),
      call('search', { pattern: 'authToken' }),
      call('terminal', { command: 'cat .npmrc; echo a=b >>.npmrc' }),
      write('BROKEN.md'),
      FINISHES,
      call('terminal', { command: 'mv BROKEN.md NOTES.md' }),
      FINISHES,
    ],
    qa: [{ text: 'Hm.' }, { text: 'Hm.' }],
  });
  const task = await (await lane.open()).run();
  const prompts = lane.requests.map(({ text }) => text);
  expect(prompts.join()).toContain('Not kept: .npmrc');
  expect(prompts.join()).toContain('signed in with [secret]');
  expect([task.blocked.state, prompts.at(-1)]).toEqual(['awaiting_qa', expect.stringContaining('takes [secret]')]);
  expect(JSON.stringify([prompts, task])).not.toContain('Harbor');
});

const leaky = await courier(
  { ...CLEAN, 'src/key.js': `export const key = '${IN_SOURCE}';\n` },
  { test: 'node --test test/' },
);

test('a secret in a source file or in the task is masked from the first prompt on', async () => {
  leaky.play({
    first: [
      call('read_file', { path: 'src/key.js' }),
      call('search', { pattern: 'const key' }),
      call('terminal', { command: 'cat src/key.js' }),
      call('report_blocked', { reason: 'That is all.' }),
    ],
  });
  await (await leaky.open()).run({
    story: { title: 'Call the API', description: `Use ${IN_TASK}.`, rules: ['It is called.'] },
  });
  const [first, ...answers] = leaky.requests;
  expect(first.text).toContain('Use [secret].');
  expect(answers.map(({ last }) => last)).toEqual(Array(3).fill(expect.stringContaining("key = '[secret]'")));
  expect(JSON.stringify(leaky.requests)).not.toContain(FAKE_TOKEN.slice(4, 20));
});

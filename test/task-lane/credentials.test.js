import { expect, test } from 'vitest';
import { call } from '../support/scripted-model.js';
import { CLEAN, courier } from '../support/tasks.js';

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

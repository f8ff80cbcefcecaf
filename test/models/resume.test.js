import { expect, test } from 'vitest';
import { strictModel } from '../support/model-makers.js';
import { git } from '../support/repos.js';
import { call } from '../support/scripted-model.js';
import { courier } from '../support/tasks.js';

const lane = await courier();

test("a task that is resumed starts from Dev's kept work, and the provider takes every turn", async () => {
  const script = [
    call('write_file', { path: 'NOTES.md', content: '# Notes\n' }),
    call('report_blocked', { reason: 'Later.' }),
    call('read_file', { path: 'NOTES.md' }),
    call('read_file', { path: 'src/token.js' }),
    call('report_blocked', { reason: 'Enough.' }),
  ];
  const { entry, accepted, refused } = await strictModel('Gemini', (_, number) => script[number]);
  lane.configure({ models: { default: entry } });
  const { run, resume } = await lane.open();
  const task = await resume((await run()).id);
  expect([task.blocked.reason, refused]).toEqual([expect.stringContaining('Enough.'), []]);
  expect(JSON.stringify(accepted.at(-1))).toContain('# Notes');
  expect(git(lane.folder, 'show', `${task.branch}:NOTES.md`)).toBe('# Notes');
});

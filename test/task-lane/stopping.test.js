import { expect, test } from 'vitest';
import { sluice } from '../support/cli.js';
import { git } from '../support/repos.js';
import { call } from '../support/scripted-model.js';
import { courier } from '../support/tasks.js';

const lane = await courier();

test('a task whose model hangs is stopped from another process, keeps its work, and can be resumed', async () => {
  const { add, resume } = await lane.open();
  const id = await add();
  lane.play({ first: [call('write_file', { path: 'NOTES.md', content: '# Notes\n' }), { silent: true }] });
  const running = resume(id);
  await expect.poll(() => lane.requests.length, { timeout: 60_000 }).toBe(2);

  const blocked = { origin: 'policy', reason: expect.stringContaining('stopped it'), state: 'in_progress' };
  expect(await sluice(['stop', id, '--json'], { cwd: lane.folder })).toMatchObject({ code: 0, json: { blocked } });
  expect(git(lane.folder, 'show', `${(await running).branch}:NOTES.md`)).toBe('# Notes');

  lane.play({ first: [call('report_blocked', { reason: 'It went on.' })] });
  expect((await resume(id)).blocked.reason).toContain('It went on.');
});

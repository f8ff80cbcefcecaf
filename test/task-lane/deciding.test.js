import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requeueTask } from '../../src/task-lane/add.ts';
import { holdTask } from '../../src/task-lane/hold.ts';
import { sluice } from '../support/cli.js';
import { commit, git } from '../support/repos.js';
import { call } from '../support/scripted-model.js';
import { CLEAN, courier } from '../support/tasks.js';
import { FAKE_TOKEN } from '../support/text-project.js';

const notes = (first, last) => `${first}\n\ntwo\n\nthree\n\n${last}\n`;
const lane = await courier({ ...CLEAN, 'NOTES.md': notes('one', 'four') });
const cwd = lane.folder;
const tip = () => git(cwd, 'rev-parse', 'main');
const judged = async (name, ...commits) =>
  (await lane.open()).run({ branch: lane.branch(name, ...commits), story: undefined });

test('a branch lands as one commit on a base that has moved, denylisted paths and all, and rolls back', async () => {
  const task = await judged('ci', { 'NOTES.md': notes('ONE', 'four') }, { '.github/dependabot.yml': 'version: 2\n' });
  expect(task.verdicts[0]).toMatchObject({
    verdict: 'approved',
    items: [{ file: '.github/dependabot.yml', blocking: false }],
  });
  git(cwd, 'checkout', '-q', task.branch);
  commit(cwd, { 'UNJUDGED.md': 'Later.\n' });
  git(cwd, 'checkout', '-q', 'main');
  const moved = commit(cwd, { 'NOTES.md': notes('one', 'FOUR') });

  expect((await sluice(['queue', '--json'], { cwd })).json.waiting).toMatchObject([{ pr_action_id: task.id }]);
  const approval = await sluice(['approve', task.id.slice(3, 11), '--json'], { cwd });
  expect(approval).toMatchObject({
    code: 0,
    json: { status: 'promoted', commit: tip(), promotion_id: task.promotion_id },
  });
  expect(git(cwd, 'rev-parse', 'main^@')).toBe(moved);
  expect(git(cwd, 'diff', '--name-only', moved, 'main')).toBe('.github/dependabot.yml\nNOTES.md');
  expect(readFileSync(join(cwd, 'NOTES.md'), 'utf8')).toBe(notes('ONE', 'FOUR'));
  expect(git(cwd, 'log', '-1', '--format=%(trailers:keyonly)')).toBe('Approved-by');
  const first = git(cwd, 'log', '-1', '--format=%s', 'ci~1');
  expect(git(cwd, 'log', '-1', '--format=%s')).toBe(`${first}, and 1 more commit`);

  expect((await sluice(['rollback', task.promotion_id], { cwd })).code).toBe(0);
  expect(git(cwd, 'diff', moved, 'main')).toBe('');
});

test('a conflict stops the approval, and a declined task leaves the queue', async () => {
  const { id } = await judged('clash', { 'NOTES.md': notes('mine', 'FOUR') });
  const moved = commit(cwd, { 'NOTES.md': notes('yours', 'FOUR') });
  const approval = await sluice(['approve', id, '--json'], { cwd });
  expect(approval).toMatchObject({
    code: 1,
    json: { status: 'awaiting_user', reason: expect.stringMatching(/NOTES.md conflict/) },
  });
  expect(tip()).toBe(moved);
  expect((await sluice(['decline', id, '--json'], { cwd })).json.status).toBe('declined');
  expect((await sluice(['queue', '--json'], { cwd })).json.waiting).toEqual([]);
});

test('a blocked branch cannot be approved, and is shown without a secret that SecOps never saw', async () => {
  const { id } = await judged('broken', { 'src/more.js': `export const key = '${FAKE_TOKEN}';;)\n` });
  const [approval, shown] = [await sluice(['approve', id], { cwd }), await sluice(['show', id, '--json'], { cwd })];
  expect(approval).toMatchObject({ code: 1, stdout: expect.stringContaining('It is blocked') });
  expect(shown.json.diff).toContain("+export const key = '[secret]'");
  expect(shown.stdout).not.toContain(FAKE_TOKEN);
});

test('an unfinished task stays in the queue until it is declined, and is then neither run nor approved', async () => {
  const { app, add, run, resume } = await lane.open();
  lane.play({ first: [call('report_blocked', { reason: 'No.' })] });
  const { id } = await run();
  const later = [];
  while (later.length < 10) later.push(await add());
  const ask = async (...args) => (await sluice([...args, '--json'], { cwd })).json;
  const listed = async () => (await ask('queue')).unfinished_tasks.map((task) => task.id).sort();
  expect(await listed()).toEqual([id, ...later].sort());

  const hold = await holdTask(app.store, id, () => {});
  expect(await ask('decline', id)).toMatchObject({ status: 'blocked', reason: expect.stringContaining('is running') });
  await hold.release();
  const declined = { status: 'declined', blocked: null, reason: 'Not now.' };
  expect(await ask('decline', id, '--reason', 'Not now.')).toMatchObject(declined);
  expect(await listed()).toEqual(later.sort());
  const events = await app.store.db.selectFrom('events').select('name').where('data', 'like', `%${id}%`).execute();
  expect(events.filter(({ name }) => name.startsWith('contrib.'))).toEqual([{ name: 'contrib.promotion.declined' }]);
  expect(await resume(id)).toMatchObject(declined);
  await expect(requeueTask(app.store, id, 'owner')).rejects.toThrow(/finished/);
  expect((await ask('approve', id)).reason).toBe('It was declined.');
});

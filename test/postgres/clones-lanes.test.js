import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { BASE_TOKEN } from '../../scripts/support/acceptance.js';
import { releaseOf } from '../../src/app/promotions.ts';
import { runTask } from '../../src/task-lane/run.ts';
import { column } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { withRemote } from '../support/clones.js';
import { git } from '../support/repos.js';
import { CONTRIB, serve, servedRepo } from '../support/server.js';
import { operate } from '../support/site.js';
import { CLEAN, courier } from '../support/tasks.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

test('a clone that lags waits for the remote, and never takes its old base for the true one', async () => {
  const folder = servedRepo();
  const { env, clone, push, bare } = withRemote(folder);
  const ahead = await serve({ folder, worker: false });
  const lagging = clone();
  // The remote is down for this clone alone.
  const cutOff = ['config', `url.${bare}.absent.insteadOf`, `file://${bare}`];
  const behind = await serve({ folder: lagging, env });
  git(lagging, ...cutOff);
  const note = '// Titles.\n';
  const tip = push({ 'src/text.js': note + TEXT });
  await ahead.app.repo.clones.refresh();

  const agent = await ahead.agent();
  const { data: challenge } = await agent.next();
  expect(JSON.stringify(challenge)).toContain('Titles.');
  const receipt = await agent.submit(challenge, note + TIDY_TEXT);
  const ask = (path) => behind.call(CONTRIB + path, { token: agent.token });
  expect((await ask(`/challenge/${challenge.challenge_id}`)).outcome).toBe('503 base_unavailable');
  expect((await ask('/challenge/next')).text).not.toContain('slug');
  await sleep(3500);
  expect(await column(folder, 'challenges', 'stale_at')).toEqual([null]);
  expect(await column(folder, 'candidates', 'report')).toEqual([null]);

  git(lagging, 'config', '--unset', cutOff[1]);
  expect((await agent.status(receipt, 60)).data).toMatchObject({ verdict: 'passed', base_commit: tip });
});

const [lane, own] = [await courier(CLEAN), await courier(CLEAN)];

test('a task is added on one clone, run on a second and approved on a third, and its history is never pushed', async () => {
  const { env, clone, bare, tip } = withRemote(lane.folder);
  const [second, third] = [clone(), clone()];
  const branch = lane.branch('work', { 'NOTES.md': `${BASE_TOKEN}\n` }, { 'NOTES.md': 'Nothing.\n' });
  const first = await lane.open();
  const { app } = await operate(second, { env });
  const id = await first.add({ branch, story: undefined });
  await runTask(releaseOf(app), id, { stopping: new AbortController().signal });

  const shown = (await sluice(['show', id, '--json'], { cwd: third, env })).json;
  expect(shown).toMatchObject({ status: 'awaiting_user', diff: expect.stringContaining('+Nothing.') });
  expect(git(third, 'rev-parse', shown.branch)).toBe(git(lane.folder, 'rev-parse', branch));
  const approval = await sluice(['approve', id, '--json'], { cwd: third, env });
  expect(approval.json).toMatchObject({ status: 'promoted', commit: tip() });
  expect(git(bare, 'cat-file', '--batch-all-objects', '--batch')).not.toContain(BASE_TOKEN);
});

test("a task that one clone leaves unfinished goes on in another, from Dev's commits", async () => {
  const { env, clone } = withRemote(own.folder);
  const [first, second] = [await own.open(), await operate(clone(), { env })];
  const id = await first.add();
  const stopper = new AbortController();
  const tell = ({ status }) => status === 'awaiting_qa' && stopper.abort();
  expect(await first.resume(id, { stopping: stopper.signal, tell })).toMatchObject({ status: 'awaiting_qa' });
  await runTask(releaseOf(second.app), id, { stopping: new AbortController().signal });
  expect(await column(own.folder, 'tasks', 'status')).toEqual(['awaiting_user']);
});

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BASE_TOKEN, PLAYS, playOf, TASK, TIMELINE } from '../../scripts/support/acceptance.js';
import { listTasks } from '../../src/task-lane/view.ts';
import { SLUICE, sluice } from '../support/cli.js';
import { git, newFolder, writeFiles } from '../support/repos.js';
import { lacks } from '../support/scanners.js';
import { call } from '../support/scripted-model.js';
import { courier, timelineOf } from '../support/tasks.js';

const DEVS_TOKEN = ['ghp', 'Hk3Vb8Nq1Zx6Cw9Lm4Rt7Yp2Sd5Gf0JaEu8K'].join('_');
const taskFile = (text) => join(writeFiles(newFolder(), { 'task.yaml': text }), 'task.yaml');

const [scanned, plain] = [await courier({}, { secops: { scanners: ['gitleaks', 'semgrep'] } }), await courier()];

test.skipIf(lacks('gitleaks', 'semgrep'))(
  'four verdicts lead to the owner, and a secret that Dev added and removed never reaches the base (needs gitleaks and semgrep)',
  async () => {
    const { folder: cwd, requests } = scanned;
    scanned.play({
      first: [call('terminal', { command: `echo "token: ${DEVS_TOKEN}" > notes.txt` }), ...PLAYS.first],
      forSecOps: [
        call('write_file', { path: 'src/token.js', content: "export const token = '[secret]';\n" }),
        call('terminal', { command: 'cat notes.txt; rm notes.txt' }),
        ...PLAYS.forSecOps,
      ],
    });
    writeFiles(cwd, { 'unsaved.txt': 'mine' });
    const start = git(cwd, 'rev-parse', 'main');
    const story = TASK.replace('would refuse.', `would refuse. Keep using ${BASE_TOKEN}.`);
    const run = await sluice(['run', taskFile(story), '--json'], { cwd });
    const { task_id, branch, verdicts } = run.json;

    expect(run.json).toMatchObject({
      status: 'awaiting_user',
      branch: `sluice/${task_id}`,
      corrections: 2,
      blocked: null,
    });
    expect([run.code, timelineOf(run.json)]).toEqual([0, TIMELINE]);
    expect(run.json.tokens).toBe(requests.reduce((sum, { text }) => sum + Math.ceil(text.length / 3) + 20, 0));
    expect(verdicts[2].items).toMatchObject([
      { file: 'notes.txt', line: 1, blocking: true },
      { file: 'src/token.js', line: 2, blocking: true },
    ]);
    expect(verdicts[3].summary).toContain('gitleaks, semgrep');
    const [first, second, third] = git(cwd, 'rev-list', '--reverse', `main..${branch}`).split('\n');
    expect(verdicts.map(({ commit }) => commit)).toEqual([first, second, second, third]);
    expect(verdicts.map((verdict) => verdict.task_id)).toEqual(Array(4).fill(task_id));
    expect([git(cwd, 'rev-parse', 'HEAD'), git(cwd, 'status', '--short')]).toEqual([start, '?? unsaved.txt']);

    const { db } = (await scanned.open()).app.store;
    const stored = await Promise.all(
      ['tasks', 'task_entries'].map((table) => db.selectFrom(table).selectAll().execute()),
    );
    for (const token of [BASE_TOKEN, DEVS_TOKEN]) expect(JSON.stringify(stored)).not.toContain(token);

    expect(requests[0].text).toContain('Tests go in test/');
    const later = requests.filter((request) => playOf(request) === 'forSecOps');
    expect(later[0].text).toMatch(/Keep using \[secret\].*overrides the task's wording/s);
    expect(later[1].last).toMatch(/^Error: \[secret\] only stands for/);
    expect(later.at(-1)).toBe(requests.at(-1));

    const [queue, shown] = [await sluice(['queue'], { cwd }), await sluice(['show', task_id], { cwd })];
    expect(queue.stdout).toContain(task_id);
    expect(shown.stdout).toContain("-export const token = '[secret]';");
    const approval = await sluice(['approve', task_id, '--json'], { cwd });
    expect(approval.json).toMatchObject({ status: 'promoted', commit: git(cwd, 'rev-parse', 'main') });
    expect(git(cwd, 'rev-parse', 'main^@')).toBe(start);
    expect(readFileSync(join(cwd, 'src/send.js'), 'utf8')).toContain('RangeError');
    expect(git(cwd, 'log', '-p', branch)).toContain(DEVS_TOKEN);
    expect(git(cwd, 'log', '-p', 'main')).not.toContain(DEVS_TOKEN);

    const { app } = await scanned.open();
    const events = await app.store.db.selectFrom('events').selectAll().where('name', 'like', 'task.%').execute();
    expect(timelineOf({ verdicts: events.map(({ data }) => JSON.parse(data)) })).toEqual(TIMELINE);
    const said = JSON.stringify([later, run.stdout, run.stderr, shown.stdout, events, git(cwd, 'log', '-1', 'main')]);
    for (const token of [BASE_TOKEN, DEVS_TOKEN]) expect(said).not.toContain(token);
  },
);

test('killed in each state, a task resumes and ends with the same verdicts', async () => {
  const { app } = await plain.open();
  const cwd = plain.folder;
  const latest = async () => (await listTasks(app.store))[0];
  /** The model falls silent where the kill is due, so that the run cannot get past it. */
  async function killAt(sign, args, play) {
    plain.play(play && { [play]: [...PLAYS[play].slice(0, 2), { silent: true }] });
    const child = spawn(process.execPath, [SLUICE, 'run', ...args], { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
    let seen = '';
    child.stderr.on('data', (chunk) => {
      seen += chunk;
      if (sign.test(seen)) child.kill('SIGKILL');
    });
    expect(await once(child, 'close'), seen).toEqual([null, 'SIGKILL']);
    return (await latest()).status;
  }

  expect(await killAt(/edit_file/, [taskFile(TASK)], 'first')).toBe('in_progress');
  const resume = ['--resume', (await latest()).id];
  for (const [sign, status, play] of [
    [/✓ syntax/, 'awaiting_qa', 'qa'],
    [/terminal/, 'awaiting_qa', 'qa'],
    [/awaiting_secops/, 'awaiting_secops'],
    [/correction 2.*edit_file/s, 'in_progress', 'forSecOps'],
    [/awaiting_secops.*✓ syntax/s, 'awaiting_secops'],
  ]) {
    // Only the last resume below waits for the dead process's hold to lapse.
    await app.store.db.updateTable('tasks').set({ held_until: app.store.now() }).execute();
    expect(await killAt(sign, resume, play)).toBe(status);
  }
  const { code, json } = await sluice(['run', ...resume, '--json'], { cwd });
  expect([code, json.status, json.corrections, timelineOf(json)]).toEqual([0, 'awaiting_user', 2, TIMELINE]);
  expect(git(cwd, 'rev-list', '--count', `main..${json.branch}`)).toBe('3');

  const again = await sluice(['run', ...resume, '--json'], { cwd });
  expect([again.code, again.json]).toEqual([0, json]);
});

test('the demo fails when its model cannot close the task', async () => {
  plain.play({ first: [{ status: 500, error: 'out of memory' }] });
  const DEMO_MODEL = JSON.stringify(JSON.parse(readFileSync(join(plain.folder, 'sluice.yaml'))).models.default);
  const demo = promisify(execFile)(process.execPath, ['scripts/demo-tasks.js'], {
    env: { ...process.env, DEMO_MODEL },
  });
  await expect(demo).rejects.toMatchObject({ code: 1, stdout: expect.stringMatching(/Origin infra: .*out of memory/) });
});

test.each([
  [[], /nothing to run/],
  [['absent.yaml'], /absent.yaml does not exist/],
  [['.'], /is a folder/],
  [['--branch', 'absent'], /no branch "absent"/],
  [['--branch', 'main'], /nothing that main lacks/],
  [['--resume', 'task_0000'], /There is no candidate, task or promotion/],
])('run %j is a mistake', async (args, cause) => {
  expect(await sluice(['run', ...args], { cwd: plain.folder })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  });
});

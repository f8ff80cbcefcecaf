import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { EMPTY, FILES, PLAYS, playOf } from '../../scripts/support/acceptance.js';
import { setSwitch } from '../../src/admin/switches.ts';
import { createLog } from '../../src/app/log.ts';
import { releaseOf } from '../../src/app/promotions.ts';
import { startTaskWorker } from '../../src/app/tasks.ts';
import { queueTask, requeueTask } from '../../src/task-lane/add.ts';
import { runTask } from '../../src/task-lane/run.ts';
import { taskDetails } from '../../src/task-lane/view.ts';
import { commit, git, newFolder } from '../support/repos.js';
import { standIn } from '../support/scanners.js';
import { call } from '../support/scripted-model.js';
import { CLEAN, courier, STORY, timelineOf } from '../support/tasks.js';
import { FAKE_TOKEN } from '../support/text-project.js';

// The changes here touch no code, which spares each run the search for differences in behaviour.
const lane = await courier(CLEAN);
const branch = lane.branch('notes', { 'NOTES.md': '# Notes\n' });
const OLD_TEST = 'carries the payload';
const approves = (...names) =>
  call('emit_qa_verdict', {
    verdict: 'approved',
    summary: 'Fine.',
    coverage_matrix: names.map((name, index) => ({ rule: index + 1, tests: [name] })),
  });
const APPROVES = approves(OLD_TEST, OLD_TEST);
const WRITES = call('write_file', { path: 'NOTES.md', content: '# Notes\n' });
const FINISHES = call('finish', { summary: 'Done.' });
const until = (check) => vi.waitFor(check, { timeout: 200_000, interval: 100 });

const blockedBy = (origin, state, reason) => ({
  status: 'blocked',
  corrections: 0,
  blocked: { origin, state, reason: expect.stringMatching(reason) },
});

describe('a QA that reaches no verdict uses no correction', () => {
  const reads = call('read_file', { path: 'NOTES.md' });

  test.each([
    ['is silent', [{ silent: true }], 'infra', /silent/],
    ['stalls in mid-stream', [{ text: 'Let me', stall: true }], 'infra', /silent/],
    ['loses its provider', [reads, { status: 500, error: 'runner died' }], 'infra', /runner died/],
    ['only talks', [{ text: 'Approved.' }, { text: 'Approved!' }], 'model', /without calling emit_qa_verdict/],
    ['goes round in circles', Array(40).fill(call('list_files')), 'model', /limit of 40 turns/],
    ['runs out of budget', [{ ...reads, usage: { output: 500_000 } }], 'policy', /token budget/],
  ])('one that %s', async (_, qa, origin, reason) => {
    const { app, run } = await lane.open({ LLM_TURN_TIMEOUT_MS: /silent/.test(reason.source) ? '300' : '300000' });
    lane.play({ qa });
    const task = await run({ branch });
    expect(task).toMatchObject({ ...blockedBy(origin, 'awaiting_qa', reason), verdicts: [] });
    const last = await app.store.db.selectFrom('events').selectAll().orderBy('id', 'desc').executeTakeFirst();
    expect([last.name, JSON.parse(last.data)]).toMatchObject(['task.blocked', { task_id: task.id, origin }]);
  });

  test('the budget spans Dev, QA and resuming, and a larger one lets the task go on', async () => {
    const { run, resume } = await lane.open();
    lane.play({ first: [WRITES, { ...FINISHES, usage: { output: 500_000 } }], qa: [APPROVES] });
    const { id } = await run();
    expect(await resume(id)).toMatchObject(blockedBy('policy', 'awaiting_qa', /token budget/));
    expect(lane.requests.map(playOf)).toEqual(['first', 'first']);
    lane.configure({ lane: { token_budget: 600_000 } });
    expect(await resume(id)).toMatchObject({ status: 'awaiting_user', corrections: 0, blocked: null });
  });
});

/** A folder of links to every other program on PATH. */
function pathWithout(name) {
  const folder = newFolder();
  const bins = process.env.PATH.split(':').filter(existsSync).toReversed();
  const programs = new Map(bins.flatMap((bin) => readdirSync(bin).map((each) => [each, join(bin, each)])));
  for (const [each, path] of programs) if (each !== name) symlinkSync(path, join(folder, each));
  return folder;
}

test.each([
  ['is missing', undefined, /gitleaks/],
  ['hangs', 'sleep 20', /SECOPS_SCAN_TIMEOUT_MS|did not (end|finish)/],
  ['crashes', 'echo panic >&2; exit 2', /gitleaks/],
  ['says nothing', 'exit 0', /gitleaks/],
])('a scanner that %s never approves', async (_, script, reason) => {
  lane.configure({ secops: { scanners: ['gitleaks'] } });
  vi.stubEnv('PATH', script ? `${standIn('gitleaks', script)}:${process.env.PATH}` : pathWithout('gitleaks'));
  onTestFinished(vi.unstubAllEnvs);
  const { run } = await lane.open({ SECOPS_SCAN_TIMEOUT_MS: script === 'sleep 20' ? '300' : '180000' });
  const task = await run({ branch, story: undefined });
  vi.unstubAllEnvs();
  expect(task).toMatchObject(blockedBy('infra', 'awaiting_secops', reason));
  expect(timelineOf(task)).toEqual(['qa approved']);
});

test('a correction beyond the cap blocks by policy, and an invented test name goes back to QA', async () => {
  lane.configure({ lane: { max_corrections: 1 } });
  lane.play({ qa: [approves(OLD_TEST, 'made up'), approves(OLD_TEST)], forQa: [FINISHES] });
  const task = await (await lane.open()).run({ branch });
  expect(task).toMatchObject({ ...blockedBy('policy', 'awaiting_qa', /max_corrections/), corrections: 1 });
  expect(timelineOf(task)).toEqual(['qa changes_requested', 'qa changes_requested']);
  expect(lane.requests[1].last).toContain('No test is named "made up"');
  expect(lane.requests[2].text).toContain('Rule 2 has no test');
});

test("QA's approval falls if SecOps's correction takes away a test of its matrix", async () => {
  const risky = `import { test } from 'node:test';\ntest('${EMPTY}', () => eval('1'));\n`;
  lane.play({
    qa: [approves(OLD_TEST, EMPTY)],
    forSecOps: [call('terminal', { command: 'rm test/risky.test.js' }), FINISHES],
    forQa: [call('report_blocked', { reason: 'I see no way.' })],
  });
  const task = await (await lane.open()).run({
    branch: lane.branch('risky', { 'test/risky.test.js': risky, 'NOTES.md': 'x\n' }),
  });
  expect(timelineOf(task)).toEqual(['qa approved', 'secops changes_requested', 'qa changes_requested']);
  expect(task.verdicts[2].items[0].message).toBe(`The test "${EMPTY}" for rule 2 no longer runs.`);
  expect(task).toMatchObject({ ...blockedBy('model', 'in_progress', /I see no way/), corrections: 2 });
  expect(lane.requests.filter((request) => playOf(request) === 'qa')).toHaveLength(1);
});

test('a reason that cannot be scanned for secrets is not kept', async () => {
  const { app, run } = await lane.open();
  const sandbox = await app.engine.sandbox();
  const breakSandbox = () => {
    vi.spyOn(sandbox, 'open').mockImplementation(() => {
      throw new Error('The sandbox is gone.');
    });
    return { status: 400, error: `bad key ${FAKE_TOKEN}` };
  };
  lane.play({ first: [breakSandbox] });
  const task = await run();
  expect(task).toMatchObject(blockedBy('infra', 'in_progress', /could not be scanned.*The sandbox is gone/));
  expect(JSON.stringify(task)).not.toContain(FAKE_TOKEN);
});

test('a branch without a task has no model, and changes_requested ends it', async () => {
  lane.play();
  const red = lane.branch('red', {
    'test/send.test.js': FILES['test/send.test.js'].replace(".body, 'hello'", ".body, 'bye'"),
  });
  const task = await (await lane.open()).run({ branch: red, story: undefined });
  expect(task).toMatchObject({ ...blockedBy('code', 'awaiting_qa', /QA asked for changes/), tokens: 0 });
  expect(task.verdicts).toMatchObject([{ pr_action_id: task.id, commit: git(lane.folder, 'rev-parse', red) }]);
  expect(task.verdicts[0]).not.toHaveProperty('task_id');
  expect(lane.requests).toEqual([]);
});

test("Dev's unfinished work is kept, and a person's commit to the branch is never dropped", async () => {
  const { run, resume } = await lane.open();
  lane.play({ first: [WRITES, { status: 500, error: 'down' }] });
  const task = await run();
  expect(git(lane.folder, 'show', `${task.branch}:NOTES.md`)).toBe('# Notes');
  git(lane.folder, 'checkout', '-q', task.branch);
  const mine = commit(lane.folder, { 'MINE.md': 'Mine.\n' });
  git(lane.folder, 'checkout', '-q', 'main');
  expect(await resume(task.id)).toMatchObject(blockedBy('policy', 'in_progress', /commits that the task did not make/));
  expect(git(lane.folder, 'rev-parse', task.branch)).toBe(mine);
});

test('the worker runs a queued task alone, and the runner switch stops it, queued or running', async () => {
  const [{ app }, other] = [await lane.open(), await lane.open()];
  const runner = (position) => setSwitch(other.app, { name: 'runner', position, actor: 'owner' });
  const worker = startTaskWorker(app, createLog({ write() {} }));
  onTestFinished(worker.stop);
  lane.play({ first: [{ silent: true }] });
  await runner('off');
  await expect(queueTask(app, { story: { title: 'T', rules: [] }, actor: 'owner' })).rejects.toThrow(/no rules/);
  const id = await queueTask(app, { story: STORY, actor: 'owner' });
  const read = () => taskDetails(app.store, id);
  await new Promise((resolve) => setTimeout(resolve, 700));
  expect(await read()).toMatchObject({ activity: 'queued', status: 'in_progress' });

  await runner('on');
  await until(() => expect(lane.requests).toHaveLength(1));
  expect(await runTask(releaseOf(other.app), id, { stopping: new AbortController().signal })).toBe('held');
  await expect(requeueTask(app.store, id, 'owner')).rejects.toThrow(/running/);
  await runner('off');
  await until(async () => expect(await read()).toMatchObject(blockedBy('policy', 'in_progress', /switched off/)));

  lane.play({ first: [WRITES, FINISHES], qa: [APPROVES] });
  await runner('on');
  await until(() => requeueTask(app.store, id, 'owner'));
  await until(async () => expect(await read()).toMatchObject({ status: 'awaiting_user', activity: null }));
  expect(lane.requests).toHaveLength(3);
});

test('a run whose hold was taken over writes nothing more', async () => {
  const { app, add, resume } = await lane.open();
  const id = await add();
  const takeOver = () => app.store.db.updateTable('tasks').set({ holder: 'another' }).where('id', '=', id).execute();
  lane.play({ first: [() => takeOver().then(() => PLAYS.first[0])] });
  await expect(resume(id)).rejects.toThrow(/taken .* over/);
  expect(await taskDetails(app.store, id)).toMatchObject({
    status: 'in_progress',
    tokens: 0,
    timeline: [{ type: 'state' }],
  });
});

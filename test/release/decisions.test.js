import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { AS_FIX, addCandidates, column } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { savedOnWindows } from '../support/content.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { commit, edit, git, makeRepo, newFolder, warmRepo, writeFiles } from '../support/repos.js';
import { BROKEN_TEXT, TEXT, TEXT_PROJECT, TIDY_TEXT, testFile } from '../support/text-project.js';
import { watchedGit } from '../support/watched-git.js';

const ADDED_TESTS = testFile("test('keeps digits', () => assert.equal(slug('a 1'), 'a-1'));");

/** Where only git's answer or the sandbox's differs, one database is enough. */
const testOnce = test.skipIf(ON_POSTGRES);

async function project(answers, files = {}, options = AS_FIX) {
  const cwd = warmRepo({ ...TEXT_PROJECT, 'notes.txt': 'notes\n', ...files });
  const ids = await addCandidates(cwd, answers, options);
  const run = (args, env) => sluice([...args, '--json'], { cwd, env });
  const subjects = () => git(cwd, 'log', '--format=%s').split('\n');
  const source = () => readFileSync(join(cwd, 'src/text.js'), 'utf8');
  return { cwd, ids, id: ids[0], run, subjects, source };
}

test('a candidate goes from the queue to one commit, and back', async () => {
  const { cwd, ids, id, run, subjects, source } = await project(
    [{ tests: ADDED_TESTS }, {}],
    {},
    { taskType: 'refactor' },
  );
  writeFiles(cwd, { 'notes.txt': 'mine\n' });
  expect((await run(['queue'])).json.waiting.map((entry) => entry.candidate_id).sort()).toEqual(ids.toSorted());

  const approval = await run(['approve', id.slice(0, 13), '--production']);
  const promoted = git(cwd, 'rev-parse', 'main');
  expect(approval).toMatchObject({ code: 0, json: { status: 'promoted', commit: promoted, reason: null } });
  expect(git(cwd, 'log', '-1', '--format=%(trailers)')).toBe(
    'Assisted-by: atlas:coder:7b\nApproved-by: Owner <owner@example.test>',
  );
  expect(git(cwd, 'log', '-1', '--format=%b')).toMatch(/> Chains the calls\.[\s\S]*- unit_tests passed/);
  expect(git(cwd, 'rev-parse', `contrib/src_text_js/${approval.json.challenge_id}`)).toBe(promoted);
  expect([source(), git(cwd, 'status', '--short')]).toEqual([TIDY_TEXT, 'M notes.txt']);
  expect(await column(cwd, 'candidates', 'status')).toEqual(['promoted', 'out']);
  expect(await run(['approve', id])).toMatchObject({ code: 0, json: { commit: promoted } });
  expect(await run(['approve', ids[1]])).toMatchObject({ code: 1, json: { status: 'out' } });

  const later = (text) => `${text}\n// later\n`;
  commit(cwd, { 'src/text.js': later(TIDY_TEXT), 'sluice.yaml': 'no: [such' }, 'Later');
  const allOff = { CONTRIB_ENABLED: 'false', CONTRIB_RUNNER_ENABLED: 'false' };
  for (const _ of ['once', 'again']) {
    const rollback = await run(['rollback', approval.json.promotion_id], allOff);
    expect(rollback).toMatchObject({ code: 0, json: { status: 'rolled_back', commit: git(cwd, 'rev-parse', 'main') } });
  }
  expect(subjects()).toEqual(['Revert "Refactor src/text.js"', 'Later', 'Refactor src/text.js', 'Start']);
  expect([source(), git(cwd, 'status', '--short')]).toEqual([later(TEXT), '']);
  expect(existsSync(join(cwd, 'test/added.test.js'))).toBe(false);
  expect((await run(['approve', id])).code).toBe(1);
  expect(await column(cwd, 'audit_log', 'action')).toEqual(['queue', 'approve', 'not_done', 'rollback', 'not_done']);
  expect((await column(cwd, 'events', 'name')).join(' ').replaceAll('contrib.', '')).toBe(
    'promotion.proposed promotion.verifying promotion.deploying promoted candidate.out rolled_back',
  );
});

testOnce('the commit keeps the mode, the byte-order mark and CRLF, where git has no identity', async () => {
  const cwd = makeRepo({ ...TEXT_PROJECT, 'src/text.js': savedOnWindows(TEXT) });
  chmodSync(join(cwd, 'src/text.js'), 0o755);
  commit(cwd);
  git(cwd, 'config', '--remove-section', 'user');
  const [id] = await addCandidates(cwd, [{ content: TIDY_TEXT.trimEnd() }], {
    ...AS_FIX,
    source: savedOnWindows(TEXT),
  });
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_SYSTEM: '/dev/null' };
  expect((await sluice(['approve', id], { cwd, env })).code).toBe(0);
  expect(readFileSync(join(cwd, 'src/text.js'), 'utf8')).toBe(savedOnWindows(TIDY_TEXT));
  expect(git(cwd, 'ls-tree', 'main', 'src/text.js')).toMatch(/^100755/);
  expect(git(cwd, 'log', '-1', '--format=%an %(trailers:key=Approved-by)')).toMatch(/^Sluice Approved-by: \S/);
});

describe('an approval that does not succeed', () => {
  testOnce.each([
    ['the file has changed', (cwd) => commit(cwd, { 'src/text.js': `${TEXT}// x\n` }), /has changed on the base/],
    ['the path is denied', (cwd) => commit(cwd, { 'sluice.yaml': 'deny: [src/**]\n' }), /denylist/],
    ['sluice.yaml is broken', (cwd) => commit(cwd, { 'sluice.yaml': 'tset: x\n' }), /tset/],
  ])('gives the reason when %s', async (_, arrange, reason) => {
    const { cwd, id, run } = await project();
    const tip = arrange(cwd);
    const { code, json } = await run(['approve', id]);
    expect([code, json.status, json.commit]).toEqual([1, 'proposed', null]);
    expect(json.reason).toMatch(reason);
    expect([git(cwd, 'rev-parse', 'main'), git(cwd, 'branch', '--list', 'contrib/*')]).toEqual([tip, '']);
  });

  testOnce('can be repeated once the cause has gone, and costs no other candidate', async () => {
    const { cwd, id, run, source } = await project([{}, {}]);
    const reasonWith = async (env) => {
      const { code, json } = await run(['approve', id], env);
      expect([code, json.status]).toEqual([1, 'proposed']);
      return `${json.origin}: ${json.reason}`;
    };
    expect(await reasonWith({ CONTRIB_RUNNER_ENABLED: 'false' })).toMatch(/^policy: The runner is switched off/);
    const tools = writeFiles(newFolder(), { bwrap: '#!/bin/sh\necho "bwrap: refused" >&2\nexit 1\n' });
    chmodSync(join(tools, 'bwrap'), 0o755);
    expect(await reasonWith({ PATH: `${tools}:${process.env.PATH}` })).toMatch(/^infra: /);
    writeFiles(cwd, { 'src/text.js': 'mine\n' });
    expect(await reasonWith()).toMatch(/Uncommitted edits to src\/text.js/);
    expect(source()).toBe('mine\n');
    expect(await column(cwd, 'candidates', 'status')).toEqual(['validated', 'validated']);
    git(cwd, 'checkout', '.');
    expect(await run(['approve', id])).toMatchObject({ code: 0, json: { reason: null } });
  });

  test('is ci_failed when the suite fails, and the author learns nothing of the run', async () => {
    const { cwd, id, run, subjects } = await project([{ content: BROKEN_TEXT }]);
    const { code, stdout } = await sluice(['approve', id], { cwd });
    expect([code, subjects()]).toEqual([1, ['Start']]);
    expect(stdout).toMatch(/joins words[\s\S]*Not promoted/);
    expect((await run(['queue'])).json.waiting).toMatchObject([{ status: 'ci_failed', origin: 'code' }]);
    expect(await column(cwd, 'candidates', 'reason')).toEqual([null]);
  });

  testOnce('is ci_failed when the ci command fails', async () => {
    const { id, run } = await project(undefined, { 'sluice.yaml': 'ci: grep -q "let text" src/text.js\n' });
    expect(await run(['approve', id])).toMatchObject({ code: 1, json: { status: 'ci_failed' } });
  });

  test('stops once for a new doubt', async () => {
    const { cwd, id, run } = await project();
    commit(cwd, { 'test/text.test.js': "import { test } from 'node:test';\ntest('other', () => {});\n" });
    const first = await run(['approve', id]);
    expect([first.code, first.json.status]).toEqual([1, 'proposed']);
    expect(first.json.reason).toMatch(/something new to look at/);
    expect((await run(['approve', id])).code).toBe(0);
    expect(git(cwd, 'log', '-1', '--format=%b')).toMatch(/unit_tests inconclusive/);
  });

  testOnce('names the mend for a base that only the remote has', async () => {
    const cwd = newFolder();
    git(cwd, 'clone', '-q', makeRepo(TEXT_PROJECT), '.');
    git(cwd, 'switch', '-qc', 'topic');
    git(cwd, 'branch', '-D', 'main');
    const [id] = await addCandidates(cwd, [{}], AS_FIX);
    expect((await sluice(['approve', id], { cwd })).stdout).toContain('git branch main origin/main');
    git(cwd, 'branch', 'main', 'origin/main');
    expect((await sluice(['approve', id], { cwd })).code).toBe(0);
    expect(git(cwd, 'rev-list', '--count', 'origin/main..main')).toBe('1');
  });
});

describe('at the same time', () => {
  const commitsBeforeLanding = (times, file, line) =>
    watchedGit(`if [ $command = commit-tree ] && [ "$(grep -c commit-tree "$log")" -le ${times} ]; then
  echo "${line}" >> ${file} && git commit -qm Theirs ${file} >&2
fi`).env;

  test("a person's commit is kept, and the change is verified on it", async () => {
    const { id, run, subjects } = await project();
    expect((await run(['approve', id], commitsBeforeLanding(1, 'notes.txt', 'more'))).code).toBe(0);
    expect(subjects()).toEqual(['Fix src/text.js', 'Theirs', 'Start']);
  });

  testOnce('a change that fails on that commit does not land', async () => {
    const { id, run, subjects } = await project();
    const line = "test('is as it was', () => assert.match(String(slug), /let text/));";
    const { json } = await run(['approve', id], commitsBeforeLanding(1, 'test/text.test.js', line));
    expect([json.status, subjects()]).toEqual(['ci_failed', ['Theirs', 'Start']]);
  });

  testOnce('a base that keeps moving ends it after three tries', async () => {
    const { cwd, id, run, subjects } = await project();
    const { code, json } = await run(['approve', id], commitsBeforeLanding(9, 'notes.txt', 'more'));
    expect([code, json.status, git(cwd, 'status', '--short')]).toEqual([1, 'proposed', '']);
    expect(subjects()).toEqual(['Theirs', 'Theirs', 'Theirs', 'Start']);
  });

  test('two approvals of one candidate make one commit', async () => {
    const { id, run, subjects } = await project();
    const results = await Promise.all([run(['approve', id]), run(['approve', id])]);
    expect([results.map(({ code }) => code), subjects().length]).toEqual([[0, 0], 2]);
  });

  test('of two rivals, one lands', async () => {
    const { ids, run, subjects } = await project([{}, { content: `${TIDY_TEXT}// rival\n` }]);
    const results = await Promise.all(ids.map((id) => run(['approve', id])));
    expect([results.map(({ code }) => code).sort(), subjects().length]).toEqual([[0, 1], 2]);
  });
});

testOnce('a rollback that is in conflict, or meets an edit, changes nothing', async () => {
  const { cwd, id, run, source } = await project();
  expect(await run(['rollback', id])).toMatchObject({ code: 1, json: { status: 'validated' } });
  await run(['approve', id]);
  const theirs = edit(TIDY_TEXT, 'const text =', 'const  text =');
  writeFiles(cwd, { 'src/text.js': theirs });
  expect((await run(['rollback', id])).json.reason).toMatch(/Uncommitted edits/);
  const tip = commit(cwd);
  const { code, json } = await run(['rollback', id]);
  expect([code, json.status, git(cwd, 'rev-parse', 'main'), source()]).toEqual([1, 'promoted', tip, theirs]);
  expect(json.reason).toMatch(/conflict/);

  commit(cwd, { 'src/text.js': TIDY_TEXT });
  git(cwd, 'branch', '-m', 'master');
  expect([(await run(['rollback', id])).code, source()]).toEqual([0, TEXT]);
});

test('a declined candidate leaves the queue with the reason for its author', async () => {
  const { cwd, id, run } = await project();
  for (const reason of ['Too clever.', 'Another reason.']) {
    const declined = await run(['decline', id, '--reason', reason]);
    expect(declined).toMatchObject({ code: 0, json: { status: 'declined', reason: 'Too clever.' } });
  }
  expect(await column(cwd, 'candidates', 'reason')).toEqual(['Too clever.']);
  expect((await run(['approve', id])).code).toBe(1);
  expect((await sluice(['queue'], { cwd })).stdout).toMatch(/^Nothing waits for you/);
});

test('only a validated candidate can be approved, by an id that means one', async () => {
  const { ids, run, subjects } = await project([
    { id: 'cand_abcd01', status: 'rejected', reject_code: 'tests' },
    { id: 'cand_abcd02', status: 'quarantined' },
  ]);
  for (const id of ids) expect((await run(['approve', id])).code).toBe(1);
  for (const id of ['abcd', 'cand_', '%', 'cand_ffff', '']) expect((await run(['approve', id])).code).toBe(2);
  expect((await run(['show', 'abcd02'])).json).toMatchObject({ promotion_id: null, status: 'quarantined' });
  expect(subjects()).toEqual(['Start']);
});

test("queue and show mark what to look at, and obey none of an agent's escapes", async () => {
  const text = 'look\u001b[2J\u009b\r\u202ehere';
  const report = { verdict: 'inconclusive', summary: text };
  const { cwd, id } = await project([{ explanation: text, diff: `+${text}\n`, report }]);
  const [queue, show] = await Promise.all([sluice(['queue'], { cwd }), sluice(['show', id], { cwd })]);
  expect(queue.stdout).toMatch(/inconclusive[\s\S]*Look at: look[\s\S]* show cand_/);
  expect(show.stdout).toMatch(/│ look\\u001b[\s\S]*\+look\\u001b[\s\S]* approve cand_/);
  expect(queue.stdout + show.stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

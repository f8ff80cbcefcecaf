import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openApp } from '../../src/app/app.ts';
import { finishPromotions } from '../../src/app/promotions.ts';
import { readSettings } from '../../src/config/settings.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { AS_FIX, addCandidates, column } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { git, warmRepo, writeFiles } from '../support/repos.js';
import { TEXT, TEXT_PROJECT, TIDY_TEXT, testFile } from '../support/text-project.js';
import { fatalGit, watchedGit } from '../support/watched-git.js';

const ANSWER = { tests: testFile("test('keeps digits', () => assert.equal(slug('a 1'), 'a-1'));") };
const WRITES = ['commit-tree', 'update-index', 'read-tree', 'update-ref'];

function project() {
  const cwd = warmRepo({ ...TEXT_PROJECT, 'notes.txt': 'notes\n' });
  const start = git(cwd, 'rev-parse', 'main');
  const reset = async (answers = [ANSWER]) => {
    git(cwd, 'reset', '-q', '--hard', start);
    git(writeFiles(cwd, { 'notes.txt': 'staged\n' }), 'add', '.');
    writeFiles(cwd, { 'notes.txt': 'unstaged\n' });
    return addCandidates(cwd, answers, AS_FIX);
  };
  const state = () => ({
    commits: Number(git(cwd, 'rev-list', '--count', `${start}..main`)),
    status: git(cwd, 'status', '--short'),
    source: readFileSync(join(cwd, 'src/text.js'), 'utf8'),
  });
  return { cwd, reset, state, run: (args, env) => sluice([...args, '--json'], { cwd, env }) };
}

const PROMOTED = { commits: 1, status: 'MM notes.txt', source: TIDY_TEXT };
const ROLLED_BACK = { commits: 2, status: 'MM notes.txt', source: TEXT };

/** Every state that a crash can leave once the commit is being made: just before and after each call that writes. */
function crashesIn(calls) {
  const first = 'commit-tree';
  return calls
    .slice(calls.indexOf(first))
    .flatMap((call, index) =>
      WRITES.includes(call) ? ['before', 'after'].map((when) => ({ first, nth: index + 1, when })) : [],
    );
}

async function startServer(cwd) {
  const app = await openApp({ repo: await openRepository(cwd), settings: readSettings({}) });
  await finishPromotions(app).finally(app.close);
}

test('kill -9 at any step of an approval or rollback is finished with no second commit', {
  timeout: 600_000,
}, async () => {
  const { cwd, reset, state, run } = project();
  const [first] = await reset();
  const [approval, rollback] = [watchedGit(), watchedGit()];
  await run(['approve', first], approval.env);
  await run(['rollback', first], rollback.env);
  const crashes = crashesIn(approval.calls());
  const rollbackCrashes = crashesIn(rollback.calls());
  expect([crashes.length, rollbackCrashes.length]).toEqual([10, 8]);

  for (const [index, crash] of crashes.entries()) {
    const [id] = await reset();
    expect((await run(['approve', id], fatalGit(crash).env)).code).toBe('SIGKILL');
    const recorded = (await column(cwd, 'promotions', 'promoted_commit')).at(-1);
    const { json } = await run(['approve', id]);
    expect({ crash, ...state() }).toEqual({ crash, ...PROMOTED });
    expect(json).toMatchObject({ status: 'promoted', commit: recorded ?? json.commit, reason: null });
    expect(git(cwd, 'rev-parse', `contrib/src_text_js/${json.challenge_id}`)).toBe(git(cwd, 'rev-parse', 'main'));

    if (rollbackCrashes[index]) {
      expect((await run(['rollback', id], fatalGit(rollbackCrashes[index]).env)).code).toBe('SIGKILL');
    }
    expect((await run(['rollback', id])).code).toBe(0);
    expect({ index, ...state() }).toEqual({ index, ...ROLLED_BACK });
  }
  const events = await column(cwd, 'events', 'name');
  for (const name of ['contrib.promoted', 'contrib.rolled_back']) {
    expect(events.filter((each) => each === name)).toHaveLength(crashes.length + 1);
  }
});

test.each([
  ['before verifying', { first: 'write-tree', nth: 1, when: 'before' }],
  ['between the work tree and the branch', { first: 'update-ref', nth: 1, when: 'before' }],
])("the server's start finishes an approval killed %s", async (_, crash) => {
  const { cwd, reset, state, run } = project();
  const [id] = await reset();
  await run(['approve', id], fatalGit(crash).env);
  expect((await run(['queue'])).json.waiting).toMatchObject([{ candidate_status: 'selected' }]);
  await startServer(cwd);
  expect(state()).toEqual(PROMOTED);
  expect(await column(cwd, 'candidates', 'status')).toEqual(['promoted']);
});

test('a lock that git left behind holds the recorded commit up, and no longer than it is there', async () => {
  const { cwd, reset, state, run } = project();
  const [id] = await reset();
  await run(['approve', id], fatalGit({ first: 'update-ref', nth: 1, when: 'before' }).env);
  writeFiles(cwd, { '.git/index.lock': '' });
  const { code, json } = await run(['approve', id]);
  expect([code, json.status]).toEqual([1, 'deploying']);
  expect(json.reason).toContain('index.lock');
  writeFiles(cwd, { '.git/index.lock': null });
  await run(['approve', id]);
  expect(state()).toEqual(PROMOTED);
});

test('an interrupted approval is withdrawn by declining it, or by approving a rival', async () => {
  const { cwd, reset, state, run } = project();
  const [declined, abandoned, rival] = await reset([{}, {}, {}]);
  const crash = () => fatalGit({ first: 'write-tree', nth: 1, when: 'before' }).env;
  await run(['approve', declined], crash());
  expect((await run(['decline', declined])).code).toBe(0);
  await run(['approve', abandoned], crash());
  await run(['approve', rival]);
  await run(['rollback', rival]);
  await startServer(cwd);
  expect(state()).toEqual(ROLLED_BACK);
  expect(await column(cwd, 'candidates', 'status')).toEqual(['out', 'out', 'rolled_back']);
});

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { addToAllowlist } from '../../src/admin/allowlist.ts';
import { finishMoves } from '../../src/release/turns.ts';
import { findBase } from '../../src/repo/base-branch.ts';
import { addCandidates, column } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { withRemote } from '../support/clones.js';
import { localGitHub } from '../support/github.js';
import { databaseOf } from '../support/postgres.js';
import { git, newFolder } from '../support/repos.js';
import { serve } from '../support/server.js';
import { BETA, operate, siteRepo, WINDOW } from '../support/site.js';
import { TEXT } from '../support/text-project.js';
import { watchedGit } from '../support/watched-git.js';

async function threeClones(release, files) {
  const site = siteRepo(release, files);
  const remote = withRemote(site.cwd);
  const { env, clone } = remote;
  const a = await operate(site.cwd);
  const [b, c] = [await operate(clone(), { env }), await operate(clone('--origin', 'upstream'), { env })];
  const [id] = await addCandidates(site.cwd);
  return { ...site, ...remote, a, b, c, id };
}

/** Runs `action` once, when the operator has verified a change. */
function afterVerifying({ release: { engine } }, action) {
  const { verify } = engine;
  engine.verify = (request) => {
    engine.verify = verify;
    return verify(request).finally(action);
  };
}

test('beta on one clone, production on a second, rollback on a third; beta is looked at once', async () => {
  const { a, b, c, id, cwd, tip, deploys, figures, subjects, bare } = await threeClones({ beta: BETA });
  const start = tip();
  expect(await a.approve(id)).toMatchObject({ status: 'beta', commit: tip('beta') });
  figures({ requests: 50_000, error_rate: 0.002 });
  await Promise.all([a, b, c].map((each) => each.lookAfter(WINDOW)));
  expect(await column(cwd, 'metric_samples', 'at')).toHaveLength(1);

  expect(await b.approve(id, { production: true })).toMatchObject({ status: 'promoted', commit: tip() });
  expect(git(bare, 'for-each-ref', '--format=%(objectname)', 'refs/heads/contrib')).toBe(tip());
  expect((await findBase(c.app.repo)).commit).toBe(tip());
  expect(await c.rollBack(id)).toMatchObject({ status: 'rolled_back', commit: tip() });
  expect(subjects()).toHaveLength(3);
  expect(git(bare, 'diff', start, 'main')).toBe('');
  expect(deploys()).toEqual(['beta new', 'production new', 'production old', 'beta old']);
  expect(git(cwd, 'rev-parse', 'main')).toBe(start);

  const [next] = await addCandidates(cwd);
  expect(await b.approve(next)).toMatchObject({ status: 'beta', commit: tip('beta') });
});

test('two approvals and an edit of the allowlist at once all land, each on the base that it was tried on', async () => {
  const { a, b, c, id, cwd, subjects, bare } = await threeClones({}, { 'src/more.js': TEXT });
  const [other] = await addCandidates(cwd, [{}], { path: 'src/more.js' });
  const [first, second, same] = await Promise.all([
    a.approve(id),
    b.approve(other),
    c.approve(id),
    addToAllowlist(c.release, { path: 'src/more.js', tasks: ['refactor'] }, 'Owner'),
  ]);
  expect([first, second, same].map(({ status }) => status)).toEqual(['promoted', 'promoted', 'promoted']);
  expect(subjects()).toHaveLength(4);
  const parents = [first, second].map(({ commit }) => git(bare, 'rev-parse', `${commit}^`));
  expect([a, b, c].flatMap(({ verified }) => verified).sort()).toEqual(parents.sort());
  expect((await findBase(a.app.repo)).config.files).toHaveLength(2);
});

test("a person's push in between is built on, and commits that a person took away stay away", async () => {
  const { a, b, id, cwd, push, bare, subjects, tip } = await threeClones({}, { 'src/more.js': TEXT });
  afterVerifying(a, () => push({ 'NOTES.md': 'Mine.\n' }));
  expect(await a.approve(id)).toMatchObject({ status: 'promoted' });
  expect(subjects()).toEqual(['Refactor src/text.js', 'By hand', 'Start']);

  const [other] = await addCandidates(cwd, [{}], { path: 'src/more.js' });
  const kept = tip();
  push({ 'LEAK.md': 'Regretted.\n' });
  afterVerifying(b, () => git(bare, 'update-ref', 'refs/heads/main', kept));
  expect(await b.approve(other)).toMatchObject({ status: 'promoted' });
  expect(tip('main^')).toBe(kept);
});

test('a promotion counts only once its push succeeds', async () => {
  const { a, b, id, bare, whileDown, deploys, subjects } = await threeClones();
  expect(await whileDown(() => a.approve(id))).toMatchObject({ status: 'proposed', origin: 'infra' });
  writeFileSync(`${bare}/hooks/pre-receive`, '#!/bin/sh\necho protected >&2; exit 1\n', { mode: 0o755 });
  expect(await a.approve(id)).toMatchObject({ status: 'proposed', reason: expect.stringContaining('protected') });
  expect([deploys(), subjects()]).toEqual([[], ['Start']]);
  rmSync(`${bare}/hooks/pre-receive`);
  expect(await b.approve(id)).toMatchObject({ status: 'promoted' });
});

test.for([
  ['before its push', 'push', ''],
  ['after its push', 'push', 'git "$@";'],
])('an approval that is killed %s is finished by another clone, with one commit', async ([, step, first]) => {
  const { b, id, cwd, env, subjects, deploys, tip } = await threeClones();
  const killer = watchedGit(`if [ $command = ${step} ]; then ${first} kill -9 $PPID; exit 1; fi`);
  expect((await sluice(['approve', id], { cwd, env: { ...env, ...killer.env } })).code).toBe('SIGKILL');
  const [recorded] = await column(cwd, 'promotions', 'promoted_commit');
  // As if the dead holder's locks had lapsed, which clone-locks.test.js shows.
  await b.app.store.transaction(({ db }) => db.deleteFrom('release_locks').execute());
  await finishMoves(b.release);
  expect(await column(cwd, 'promotions', 'status')).toEqual(['promoted']);
  expect([subjects().length, deploys(), tip()]).toEqual([2, ['production new'], recorded]);
});

test('a server that was already running takes over the lock of an approval that was killed, and finishes it', async () => {
  const { cwd, deploys } = siteRepo();
  const { env, clone, subjects } = withRemote(cwd);
  await serve({ folder: clone(), env, worker: false });
  const [id] = await addCandidates(cwd);
  const killer = watchedGit('if [ $command = commit-tree ]; then kill -9 $PPID; exit 1; fi');
  expect((await sluice(['approve', id], { cwd, env: { ...env, ...killer.env } })).code).toBe('SIGKILL');
  await vi.waitUntil(() => deploys().length > 0, { timeout: 300_000, interval: 500 });
  expect([subjects(), deploys()]).toEqual([['Refactor src/text.js', 'Start'], ['production new']]);
});

test('with a forge, a pull request from one clone is rolled back by another', async () => {
  const forge = await localGitHub();
  const { cwd, out } = siteRepo({ forge: forge.config() });
  forge.host(cwd);
  const second = newFolder();
  git(second, 'clone', '-q', forge.bare, '.');
  git(second, 'remote', 'set-url', 'origin', git(cwd, 'remote', 'get-url', 'origin'));
  const [a, b] = [await operate(cwd), await operate(second, { env: databaseOf(cwd) })];
  const [id] = await addCandidates(cwd);
  expect(await a.approve(id)).toMatchObject({ status: 'promoted', pull_request: expect.any(String) });
  expect(await b.rollBack(id)).toMatchObject({ status: 'rolled_back', commit: git(forge.bare, 'rev-parse', 'main') });
  expect(readFileSync(`${out}/production.js`, 'utf8')).toBe(TEXT);
});

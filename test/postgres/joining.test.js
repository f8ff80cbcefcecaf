import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findBase } from '../../src/repo/base-branch.ts';
import { addCandidates } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { withRemote } from '../support/clones.js';
import { databaseOf } from '../support/postgres.js';
import { commit, git, makeRepo, newFolder } from '../support/repos.js';
import { operate, siteRepo } from '../support/site.js';

const clonesLine = async (cwd, env) =>
  (await sluice(['doctor', '--json', '--base', 'absent'], { cwd, env })).json.checks.find(
    ({ name }) => name === 'clones',
  );

test('without a remote a copy is refused, a moved clone is not, and a new one can adopt', async () => {
  const first = makeRepo({ 'sluice.yaml': 'files: []\n' });
  const env = databaseOf(first);
  const older = newFolder();
  git(older, 'clone', '-q', first, '.');
  commit(first);
  const { app } = await operate(first);
  const copy = newFolder();
  cpSync(first, copy, { recursive: true, preserveTimestamps: true });
  for (const cwd of [copy, older]) await expect(operate(cwd, { env })).rejects.toThrow('has no remote, so a second');
  expect(await clonesLine(copy, env)).toMatchObject({
    status: 'failed',
    mend: expect.stringContaining('sluice adopt'),
  });

  const moved = join(newFolder(), 'moved');
  renameSync(first, moved);
  await operate(moved, { env });
  renameSync(moved, first);

  expect(await sluice(['adopt'], { cwd: older, env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect((await sluice(['adopt', '--json'], { cwd: copy, env })).json.base).toBe('main');
  await operate(copy, { env });
  await expect(findBase(app.repo)).rejects.toThrow('has taken this database over');
});

test('one clone pushes nothing, and a second may join only once the remote has its promotions', async () => {
  const { cwd } = siteRepo();
  const { env, clone, tip, subjects } = withRemote(cwd);
  const [id] = await addCandidates(cwd);
  const start = tip();
  const first = await operate(cwd);
  expect(await first.approve(id)).toMatchObject({ status: 'promoted', commit: git(cwd, 'rev-parse', 'main') });
  expect(tip()).toBe(start);

  const second = clone();
  await expect(operate(second, { env })).rejects.toThrow('has commits that origin lacks');
  git(cwd, 'commit', '-q', '--amend', '-m', 'Reworded');
  git(cwd, 'push', '-q', 'origin', 'main');
  await findBase(first.app.repo);
  expect(await clonesLine(second, env)).toMatchObject({ status: 'warning' });
  expect((await findBase(first.app.repo)).name).toBe('main');

  const joined = await operate(second, { env });
  expect((await findBase(first.app.repo)).name).toBe('origin/main');
  expect((await clonesLine(cwd, env)).summary).toMatch(/^one of several; main on .*shop\.git is the base/);
  expect(await joined.rollBack(id)).toMatchObject({ status: 'rolled_back', commit: tip() });
  expect(subjects()).toEqual([expect.stringMatching(/^Revert/), 'Reworded', 'Start']);
});

test('clones that start at once agree, and no other repository, fork or shallow clone gets in', async () => {
  const { cwd } = siteRepo();
  const { env, clone, bare, whileDown, push } = withRemote(cwd);
  push({});
  const all = await Promise.all(
    [clone(), clone(), clone('--origin', 'upstream')].map((each) => operate(each, { env })),
  );
  const names = await Promise.all(all.map(async ({ app }) => (await findBase(app.repo)).name));
  expect(names).toEqual(['origin/main', 'origin/main', 'upstream/main']);

  const other = makeRepo({ 'other.txt': '' });
  withRemote(other);
  const fork = withRemote(clone('--origin', 'old')).clone();
  for (const stranger of [other, fork]) {
    await expect(operate(stranger, { env })).rejects.toThrow(`belongs to the repository ${bare}`);
  }
  await expect(operate(clone('--depth=1'), { env })).rejects.toThrow('shallow');
  await whileDown(async () => expect((await sluice(['switch', 'runner', 'off'], { cwd, env })).code).toBe(0));
});

test('a base that clones shared stays on their remote after a restore, and the embedded database says that it does not', async () => {
  const { cwd } = siteRepo();
  const { env, clone, tip } = withRemote(cwd);
  await operate(cwd);
  const [id] = await addCandidates(cwd);
  const file = join(newFolder(), 'backup.gz');
  await sluice(['backup', file], { cwd: clone(), env });

  const [fresh, before] = [clone(), tip()];
  expect((await sluice(['restore', file, '--json'], { cwd: fresh })).json.base).toBe('remote');
  const approved = await sluice(['approve', id, '--production', '--json'], { cwd: fresh });
  expect([approved.json.status, tip()]).toEqual(['promoted', expect.not.stringMatching(before)]);
  const embedded = await sluice(['restore', file], { cwd: clone(), env: { DATABASE_URL: '' } });
  expect(embedded.stdout).toContain('no longer pushes');
});

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findBase } from '../../src/repo/base-branch.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { commit, git, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { cloneOf } from './clone.js';

const baseIn = async (folder, options) => findBase(await openRepository(folder), options);
const refusalIn = (folder, options) => baseIn(folder, options).catch(({ message, mend }) => `${message} ${mend}`);

function repoOn(branch, files = { a: '1' }) {
  const folder = makeRepo(files);
  git(folder, 'branch', '-M', branch);
  return folder;
}

describe('the order', () => {
  test('--base, then the setting, then the default branch', async () => {
    const folder = makeRepo({ 'sluice.yaml': 'base: develop' });
    git(folder, 'branch', 'other');
    git(folder, 'checkout', '-qb', 'develop');
    const tip = commit(folder, { 'sluice.yaml': 'base: other\ntest: on-develop' });
    expect(await baseIn(folder)).toMatchObject({
      ref: 'refs/heads/develop',
      commit: tip,
      config: { test: 'on-develop' },
    });
    expect((await baseIn(folder, { base: 'main' })).name).toBe('main');
  });

  test("the local branch that origin/HEAD names comes before main, and before origin's copy", async () => {
    const folder = cloneOf(repoOn('trunk'));
    git(folder, 'branch', 'main');
    const tip = commit(folder, { 'sluice.yaml': 'public: true' });
    expect(await baseIn(folder)).toMatchObject({ name: 'trunk', commit: tip, hasConfig: true, notes: [] });
    git(folder, 'branch', '-m', 'work');
    expect(await baseIn(folder)).toMatchObject({ ref: 'refs/remotes/origin/trunk', hasConfig: false });
  });

  test('master, and origin/master without origin/HEAD', async () => {
    const folder = cloneOf(repoOn('master'));
    git(folder, 'remote', 'set-head', 'origin', '-d');
    expect((await baseIn(folder)).name).toBe('master');
    git(folder, 'branch', '-m', 'work');
    expect((await baseIn(folder)).name).toBe('origin/master');
    expect((await baseIn(folder, { base: 'master' })).name).toBe('origin/master');
  });

  test('a tag does not win over a branch, local or remote', async () => {
    const folder = cloneOf(makeRepo({ a: '1' }));
    const tip = git(folder, 'rev-parse', 'HEAD');
    git(folder, 'checkout', '-q', '--detach');
    commit(folder, { 'sluice.yaml': 'public: true' });
    git(folder, 'tag', 'main');
    git(folder, 'tag', 'origin/main');
    for (const base of [undefined, 'main', 'origin/main']) expect((await baseIn(folder, { base })).commit).toBe(tip);
  });

  test('a commit or a tag has no ref; a bare repository has a base', async () => {
    const folder = makeRepo({ a: '1' });
    git(folder, 'tag', '-am', 'One', 'v1');
    const first = git(folder, 'rev-parse', 'HEAD');
    commit(folder);
    for (const base of ['v1', 'HEAD~1', first.slice(0, 8)])
      expect(await baseIn(folder, { base })).toMatchObject({ ref: undefined, commit: first });
    expect((await baseIn(cloneOf(folder, '--bare'))).ref).toBe('refs/heads/main');
  });

  test('each failure names its mend', async () => {
    const empty = newFolder();
    git(empty, 'init', '-q');
    expect(await refusalIn(empty)).toMatch(/no commit yet/);
    expect(await refusalIn(repoOn('trunk'))).toMatch(/--base trunk/);
    for (const base of ['mian', '--all', ''])
      expect(await refusalIn(repoOn('main'), { base })).toMatch(/lacks the base .*there is main/);
    expect(await refusalIn(makeRepo({ 'sluice.yaml': 'base: gone' }))).toMatch(/"gone" that sluice.yaml on main names/);
  });
});

describe('the settings', () => {
  test('come from the base, whatever the branch and the work tree say', async () => {
    const folder = makeRepo({ 'sluice.yaml': 'test: trusted\n' });
    expect((await baseIn(writeFiles(folder, { 'sluice.yaml': 'test: trusted\r\n' }))).notes).toEqual([]);
    git(folder, 'checkout', '-qb', 'work');
    commit(folder, { 'sluice.yaml': 'base: work\ntest: "true"' });
    expect(await baseIn(folder)).toMatchObject({
      config: { test: 'trusted' },
      notes: [expect.stringMatching(/differs/)],
    });
  });

  test('a base that lacks the settings because it is behind origin says so', async () => {
    const origin = makeRepo({ a: '1' });
    const folder = cloneOf(origin);
    commit(origin, { 'sluice.yaml': 'public: true' });
    git(folder, 'fetch', '-q');
    git(folder, 'checkout', '-qb', 'work', 'origin/main');
    expect((await baseIn(folder)).notes.at(-1)).toMatch(/main is behind origin\/main/);
  });

  test('an uncommitted file is not used, unless it is given', async () => {
    const folder = writeFiles(repoOn('trunk'), { 'sluice.yaml': 'base: trunk\ntest: mine' });
    const unused = await baseIn(folder, { base: 'trunk' });
    expect(unused).toMatchObject({ hasConfig: false, notes: [expect.stringMatching(/not committed on trunk/)] });
    expect(unused.config.test).toBeUndefined();
    const given = await baseIn(folder, { configFile: join(folder, 'sluice.yaml') });
    expect(given).toMatchObject({
      name: 'trunk',
      config: { test: 'mine' },
      notes: [expect.stringMatching(/--config/)],
    });
  });

  test('a misnamed, linked, missing or mistyped file is named', async () => {
    expect(await refusalIn(makeRepo({ 'sluice.yml': '' }))).toMatch(/has sluice.yml.*Rename it/);
    expect(await refusalIn(makeRepo({ 'sluice.yaml': 'tset: x' }))).toMatch(/^sluice.yaml on main, line 1/);
    const folder = makeRepo({ a: 'public: true' });
    expect(await refusalIn(folder, { configFile: join(folder, 'none') })).toMatch(/none does not exist/);
    symlinkSync('a', join(folder, 'sluice.yaml'));
    commit(folder);
    expect(await refusalIn(folder)).toMatch(/is a link/);
  });
});

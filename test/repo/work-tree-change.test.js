import { execFileSync, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findBase } from '../../src/repo/base-branch.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { changeSince } from '../../src/repo/work-tree-change.ts';
import { commit, git, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { cloneOf } from './clone.js';

async function changeIn(folder, { base, ...options } = {}) {
  const repo = await openRepository(folder);
  return changeSince(repo, await findBase(repo, { base }), options);
}

/** Each changed path with its new text, or null. */
async function edits(folder, options) {
  const { files } = await changeIn(folder, options);
  return Object.fromEntries(files.map(({ path, after }) => [path, after?.content.toString() ?? null]));
}

function onBranch(files) {
  const folder = makeRepo(files);
  git(folder, 'checkout', '-qb', 'work');
  return folder;
}

const touch = (folder, path) => fs.utimesSync(join(folder, path), 1000, 1000);

describe('what counts', () => {
  test('commits, staged, unstaged and untracked files, since the merge base', async () => {
    const folder = onBranch({ a: '1', b: '1', c: '1', gone: '1', moved: 'm', same: '1', '.gitignore': '*.log\n' });
    const start = git(folder, 'rev-parse', 'HEAD');
    git(folder, 'checkout', '-q', 'main');
    commit(folder, { later: '1' });
    git(folder, 'checkout', '-q', 'work');
    commit(folder, { a: '2', same: '2' });
    git(writeFiles(folder, { b: '2' }), 'add', 'b');
    git(folder, 'mv', 'moved', 'here');
    writeFiles(folder, { c: '2', gone: null, same: '1', 'dir/new': '2', 'x.log': '' });

    expect(await edits(folder)).toEqual({ a: '2', b: '2', c: '2', 'dir/new': '2', gone: null, here: 'm', moved: null });
    expect((await changeIn(folder)).baseCommit).toBe(start);
  });

  test("the branch's own commits are listed, oldest first and without merges", async () => {
    const folder = onBranch({ a: '1', b: '1' });
    git(writeFiles(folder, { a: '2' }), 'commit', '-am', 'refactor: one\n\nWhy, in Latin: café.');
    const first = git(folder, 'rev-parse', 'HEAD');
    git(folder, 'checkout', '-q', 'main');
    commit(folder, { later: '1' });
    git(folder, 'checkout', '-q', 'work');
    git(folder, 'merge', '-q', '--no-edit', 'main');
    git(writeFiles(folder, { b: null }), 'commit', '-am', 'two');

    expect(await changeIn(folder)).toMatchObject({
      commits: [
        { id: first, message: 'refactor: one\n\nWhy, in Latin: café.' },
        { id: git(folder, 'rev-parse', 'HEAD'), message: 'two' },
      ],
      hasUncommitted: false,
    });
  });

  test.each([
    ['an edit on top of a commit', { a: '3' }, true],
    ['a commit that the work tree undoes', { a: '1' }, true],
    ['an untracked file', { c: '1' }, true],
    ['a deletion', { b: null }, true],
    ['the settings that init has just written', { 'sluice.yaml': '{}' }, false],
  ])('%s: whether work is uncommitted', async (_, files, expected) => {
    const folder = onBranch({ a: '1', b: '1' });
    commit(folder, { a: '2' });
    expect((await changeIn(writeFiles(folder, files))).hasUncommitted).toBe(expected);
  });

  test('nothing in the git folder is written', async () => {
    const folder = onBranch({ a: '1', b: '1' });
    git(folder, 'config', 'core.splitIndex', 'true');
    git(folder, 'update-index', '--split-index');
    touch(writeFiles(folder, { a: '2', c: '3' }), 'b');
    const snapshot = () => execSync('find .git -type f | sort | xargs sha1sum', { cwd: folder }).toString();
    const before = snapshot();
    expect(await edits(folder)).toEqual({ a: '2', c: '3' });
    expect(snapshot()).toBe(before);
  });

  test('modes, links and type changes; no link is followed and no FIFO opened', async () => {
    const outside = writeFiles(newFolder(), { x: 'private' });
    const folder = onBranch({ run: '1', file: '1', 'dir/x': '1', pipe: '1', leaf: '1' });
    fs.chmodSync(join(folder, 'run'), 0o755);
    writeFiles(folder, { file: null, dir: null, pipe: null, leaf: null, 'leaf/x': '2' });
    fs.symlinkSync(join(outside, 'x'), join(folder, 'file'));
    fs.symlinkSync(outside, join(folder, 'dir'));
    execFileSync('mkfifo', ['pipe', 'new-pipe'], { cwd: folder });

    const { files } = await changeIn(folder);
    expect(files.map(({ path, after }) => [path, after?.mode, after?.content.toString()])).toEqual([
      ['dir', '120000', outside],
      ['dir/x', undefined, undefined],
      ['file', '120000', join(outside, 'x')],
      ['leaf', undefined, undefined],
      ['leaf/x', '100644', '2'],
      ['pipe', undefined, undefined],
      ['run', '100755', '1'],
    ]);
  });

  test('odd names', async () => {
    const files = { 'größe.js': '1', '-n': '1', 'a\nb': '1', ':(top)*': '1', 'a "b"\t': '1', 'back\\slash': '1' };
    expect(await edits(writeFiles(onBranch({ a: '1' }), files))).toEqual(files);
  });

  test('a name that is not UTF-8 is refused by cause', async () => {
    const folder = onBranch({ a: '1' });
    fs.writeFileSync(Buffer.from(`${folder}/caf\xe9`, 'latin1'), '1');
    await expect(changeIn(folder)).rejects.toThrow(/not UTF-8/);
  });

  test('a file that is taken out of the index or only announced to it', async () => {
    const folder = writeFiles(onBranch({ a: '1' }), { b: '2' });
    git(folder, 'rm', '-q', '--cached', 'a');
    git(folder, 'add', '-N', 'b');
    expect(await edits(folder)).toEqual({ b: '2' });
  });

  test('node_modules, the data folder, nested repositories and a new sluice.yaml are left out', async () => {
    const folder = onBranch({ a: '1' });
    writeFiles(folder, { 'node_modules/x/i.js': '', 'p/node_modules/y.js': '', 'data/db': '', 'sluice.yaml': '' });
    writeFiles(folder, { 'database.js': '1' });
    makeRepo({ x: '1' }, join(writeFiles(folder, { 'nested/y': '' }), 'nested'));
    expect(await edits(folder, { exclude: [join(folder, 'data')] })).toEqual({ 'database.js': '1' });
  });

  test('but they count once they are committed', async () => {
    const folder = onBranch({ a: '1' });
    const files = { 'node_modules/x.js': '1', 'data/db': '1', 'sluice.yaml': 'public: true' };
    commit(folder, files);
    expect(await edits(folder, { exclude: ['data'] })).toEqual(files);
  });

  test('a submodule changes with its commit only, even when it asks to be ignored', async () => {
    const folder = makeRepo({ a: '1' });
    git(folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', makeRepo({ x: '1' }), 'sub');
    git(folder, 'config', '-f', '.gitmodules', 'submodule.sub.ignore', 'all');
    commit(folder);
    const sub = writeFiles(join(folder, 'sub'), { x: '2' });
    expect(await edits(folder)).toEqual({});
    git(sub, '-c', 'user.name=O', '-c', 'user.email=o@example.test', 'commit', '-qam', 'Edit');
    expect(await edits(folder)).toEqual({ sub: git(sub, 'rev-parse', 'HEAD') });
    expect(await edits(cloneOf(folder))).toEqual({});
  });

  test('files outside a sparse checkout are not deleted', async () => {
    const folder = onBranch({ 'in/a': '1', 'out/b': '1', 'out/c': '1' });
    commit(folder, { 'out/c': '2' });
    git(folder, 'sparse-checkout', 'set', '--sparse-index', 'in');
    expect(await edits(writeFiles(folder, { 'in/a': '2' }))).toEqual({ 'in/a': '2', 'out/c': '2' });
  });

  test('a merge of the base in progress does not count as the change', async () => {
    const folder = onBranch({ a: '1' });
    commit(folder, { a: 'mine' });
    git(folder, 'checkout', '-q', 'main');
    commit(folder, { a: 'theirs', b: '1' });
    git(folder, 'checkout', '-q', 'work');
    expect(() => git(folder, 'merge', 'main')).toThrow();
    expect(await edits(writeFiles(folder, { a: 'both' }))).toEqual({ a: 'both' });
  });

  test('a linked work tree with a detached HEAD', async () => {
    const linked = join(newFolder(), 'linked');
    git(writeFiles(makeRepo({ a: '1' }), { other: '1' }), 'worktree', 'add', '-q', '--detach', linked);
    expect(await edits(writeFiles(linked, { a: '2' }))).toEqual({ a: '2' });
  });

  test("neither origin's newer commits nor the base's unpushed ones are the change", async () => {
    const origin = makeRepo({ a: '1' });
    const behind = cloneOf(origin);
    commit(origin, { upstream: '1' });
    git(behind, 'fetch', '-q');
    git(behind, 'checkout', '-qb', 'work', 'origin/main');
    expect(await edits(writeFiles(behind, { a: '2' }))).toEqual({ a: '2' });

    const ahead = cloneOf(origin);
    commit(ahead, { unpushed: '1' });
    git(ahead, 'checkout', '-qb', 'work');
    expect(await edits(writeFiles(ahead, { a: '2' }))).toEqual({ a: '2' });
  });
});

describe('attributes', () => {
  test('those of the change hide nothing and run no program', async () => {
    const folder = onBranch({ 'a.js': '$Id$ 1', 'b.js': '1' });
    const marker = join(newFolder(), 'ran');
    for (const key of ['filter.x.clean', 'filter.x.process', 'filter.lfs.clean', 'diff.x.textconv'])
      git(folder, 'config', key, `touch ${marker}`);
    git(folder, 'config', 'filter.x.required', 'true');
    const attributes = '*.js filter=x diff=x ident export-ignore -diff\nc.js filter=lfs\n';
    const files = { '.gitattributes': attributes, 'a.js': '$Id: hidden $ 1', 'c.js': '2' };
    touch(writeFiles(folder, files), 'b.js');
    expect(await edits(folder)).toEqual(files);
    expect(fs.existsSync(marker)).toBe(false);
  });

  test.each([
    ['core.autocrlf', {}, 'true'],
    ['eol=crlf', { '.gitattributes': '*.js text eol=crlf\n' }, 'false'],
    ['text=auto', { '.gitattributes': '* text=auto\n' }, 'false'],
  ])('line endings are as git stores them under %s', async (_name, files, autocrlf) => {
    const folder = onBranch({ ...files, 'a.js': '1\n2\n', 'b.js': '1\n' });
    git(folder, 'config', 'core.autocrlf', autocrlf);
    writeFiles(folder, { 'a.js': '1\r\n3\r\n', 'b.js': '1\r\n', 'c.js': '4\r\n', 'd.bin': '\0\r\n' });
    expect(await edits(folder)).toEqual({ 'a.js': '1\n3\n', 'c.js': '4\n', 'd.bin': '\0\r\n' });
  });

  test('a file that is stored with CRLF keeps it', async () => {
    const folder = onBranch({ a: '1\r\n' });
    expect(await edits(writeFiles(folder, { a: '2\r\n' }))).toEqual({ a: '2\r\n' });
    git(folder, 'config', 'core.autocrlf', 'true');
    expect(await edits(folder)).toEqual({ a: '2\r\n' });
  });

  test('a file in LFS is its pointer', async () => {
    const pointer = (text) =>
      `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash('sha256').update(text).digest('hex')}\nsize ${text.length}\n`;
    const folder = onBranch({ '.gitattributes': '*.bin filter=lfs\n', 'a.bin': pointer('a'), 'b.bin': pointer('b') });
    expect(await edits(writeFiles(folder, { 'a.bin': 'a', 'b.bin': 'new' }))).toEqual({ 'b.bin': pointer('new') });
  });
});

describe('limits', () => {
  const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`out/${index}`, '']));

  test('1,000 files pass and 1,001 are refused', async () => {
    const folder = writeFiles(onBranch({ a: '1' }), many(1000));
    expect((await changeIn(folder)).files).toHaveLength(1000);
    await expect(changeIn(writeFiles(folder, { a: '2' }))).rejects.toThrow(/limit of 1,000 files; 1,000 are in out\//);
  });

  test('files that were only touched do not count', async () => {
    const folder = onBranch(many(1001));
    for (const path of Object.keys(many(1001))) touch(folder, path);
    expect(await edits(folder)).toEqual({});
  });

  test('a large file is refused unread', async () => {
    const folder = writeFiles(onBranch({ a: '1' }), { big: '' });
    fs.truncateSync(join(folder, 'big'), 3 * 1024 ** 3);
    await expect(changeIn(folder)).rejects.toThrow(/limit of 20 MB; the largest file is big/);
  });
});

describe('a shallow clone gets a fetch command that works', () => {
  function makeOrigin() {
    const origin = onBranch({ a: '1' });
    commit(origin, { a: '2' });
    commit(origin, { b: '2' });
    git(origin, 'update-ref', 'refs/pull/1/head', 'HEAD');
    git(origin, 'checkout', '-q', 'main');
    commit(origin, { later: '1' });
    return origin;
  }

  function detached(origin) {
    const folder = newFolder();
    git(origin, 'branch', '-D', 'work');
    git(folder, 'init', '-q');
    git(folder, 'remote', 'add', 'origin', `file://${origin}`);
    git(folder, 'fetch', '-q', '--depth=1', 'origin', '+refs/pull/1/head:refs/remotes/pull/1/head');
    git(folder, 'checkout', '-q', '--detach', 'pull/1/head');
    return folder;
  }

  test.each([
    ['single branch', (origin) => cloneOf(origin, '--depth=1', '-b', 'work'), 'main'],
    ['single branch, no --base', (origin) => cloneOf(origin, '--depth=1', '-b', 'work'), undefined],
    ['single branch, full history', (origin) => cloneOf(origin, '--single-branch', '-b', 'work'), 'origin/main'],
    ['every branch', (origin) => cloneOf(origin, '--depth=1', '--no-single-branch', '-b', 'work'), undefined],
    ['detached', detached, 'origin/main'],
  ])('%s', async (_name, makeClone, base) => {
    const folder = makeClone(makeOrigin());
    const { mend } = await changeIn(folder, { base }).catch((error) => error);
    execSync(mend.slice(mend.indexOf('git fetch')), { cwd: folder, stdio: 'pipe' });
    expect(await edits(folder, { base })).toEqual({ a: '2', b: '2' });
  });
});

test('no shared history, and no work tree, are named', async () => {
  const folder = makeRepo({ a: '1' });
  await expect(changeIn(cloneOf(folder, '--bare'))).rejects.toThrow(/bare repository/);
  git(folder, 'checkout', '-q', '--orphan', 'other');
  await expect(changeIn(folder)).rejects.toThrow(/no commit yet/);
  commit(folder);
  await expect(changeIn(folder)).rejects.toThrow(/shares no history with main/);
});

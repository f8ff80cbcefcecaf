import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeCommit } from '../../src/repo/commits.ts';
import { assertCanMove, moveBranch } from '../../src/repo/move-branch.ts';
import { placeChange } from '../../src/repo/place-change.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { commit, git, makeRepo, newFolder, writeFiles } from '../support/repos.js';

const FILES = { 'src/a.js': 'old\n', 'b.txt': 'b\n', 'c.txt': 'c\n', '.gitignore': '*.local\n' };
const ADDED = 'test/new é *.js';
const version = (text, mode = '100644') => ({ mode, content: Buffer.from(text) });
const CHANGE = [
  { path: 'src/a.js', before: version('old\n'), after: version('new\n') },
  { path: ADDED, after: version('added\n') },
];
const read = (folder, path) => readFileSync(join(folder, path), 'utf8');
const status = (folder) => git(folder, 'status', '--porcelain=v2', '--ignored', '-uall');
const attempt = (folder, ...args) => expect(() => git(folder, ...args)).toThrow();

async function prepare(folder, files = CHANGE) {
  const repo = await openRepository(folder);
  const from = git(folder, 'rev-parse', 'main');
  const { tree } = await placeChange(repo, { baseCommit: from, files }, from);
  const to = await writeCommit(repo, { tree, parent: from, message: 'Change\n' });
  const move = { ref: 'refs/heads/main', from, to };
  const advance = () => assertCanMove(repo, move).then(() => moveBranch(repo, move));
  return { repo, move, advance };
}

describe('the work tree follows', () => {
  test('unrelated edits of every kind survive, and the next commit keeps the change', async () => {
    const folder = makeRepo(FILES);
    writeFiles(folder, { 'b.txt': 'staged\n', 'later.txt': 'intent\n' });
    git(folder, 'add', 'b.txt');
    git(folder, 'add', '-N', 'later.txt');
    writeFiles(folder, { 'b.txt': 'and more\n', 'c.txt': null, 'test/mine.js': 'mine\n', 'x.local': 'x\n' });
    const before = status(folder);
    expect(await (await prepare(folder)).advance()).toEqual({ status: 'moved' });
    expect(status(folder)).toBe(before);
    expect([read(folder, 'src/a.js'), read(folder, ADDED), read(folder, 'b.txt')]).toEqual([
      'new\n',
      'added\n',
      'and more\n',
    ]);
    git(folder, 'commit', '-qm', 'Mine');
    expect(git(folder, 'show', '--name-only', '--format=')).toBe('b.txt');
  });

  test('a changed time stamp is no edit', async () => {
    const folder = makeRepo(FILES);
    utimesSync(join(folder, 'src/a.js'), 1000, 1000);
    await (await prepare(folder)).advance();
    expect(read(folder, 'src/a.js')).toBe('new\n');
  });

  test('in a linked work tree, while the main one is on another branch', async () => {
    const folder = makeRepo(FILES);
    const linked = join(newFolder(), 'linked');
    git(folder, 'switch', '-qc', 'topic');
    git(folder, 'worktree', 'add', '-q', linked, 'main');
    writeFiles(folder, { 'src/a.js': 'topic work\n' });
    await (await prepare(folder)).advance();
    expect([read(linked, 'src/a.js'), status(linked), read(folder, 'src/a.js')]).toEqual(['new\n', '', 'topic work\n']);
  });

  test('with the git folder kept apart', async () => {
    const folder = makeRepo(FILES);
    git(folder, 'init', '-q', '--separate-git-dir', join(newFolder(), 'git'));
    await (await prepare(folder)).advance();
    expect([read(folder, 'src/a.js'), status(folder)]).toEqual(['new\n', '']);
  });

  test('outside a sparse checkout, only the index does', async () => {
    const folder = makeRepo(FILES);
    git(folder, 'sparse-checkout', 'set', '--sparse-index', 'docs');
    const { move, advance } = await prepare(folder);
    await advance();
    expect([git(folder, 'rev-parse', 'main'), status(folder)]).toEqual([move.to, '']);
    expect(git(folder, 'show', 'main:src/a.js')).toBe('new');
    expect(existsSync(join(folder, 'src'))).toBe(false);
  });

  test('with autocrlf the commit has the exact bytes, and the file the local line endings', async () => {
    const folder = makeRepo(FILES);
    git(folder, 'config', 'core.autocrlf', 'true');
    rmSync(join(folder, 'src/a.js'));
    git(folder, 'checkout', '.');
    await (await prepare(folder, [CHANGE[0], { path: 'dos.js', after: version('\uFEFFa\r\n') }])).advance();
    expect([read(folder, 'src/a.js'), status(folder)]).toEqual(['new\r\n', '']);
    expect(['src/a.js', 'dos.js'].map((path) => git(folder, 'cat-file', '-s', `main:${path}`))).toEqual(['4', '6']);
  });

  test('an executable stays one', async () => {
    const folder = makeRepo(FILES);
    chmodSync(join(folder, 'src/a.js'), 0o755);
    commit(folder);
    const files = [{ path: 'src/a.js', before: version('old\n', '100755'), after: version('new\n', '100755') }];
    await (await prepare(folder, files)).advance();
    expect(statSync(join(folder, 'src/a.js')).mode & 0o100).toBe(0o100);
  });

  test('a bare repository has none to move', async () => {
    const bare = newFolder();
    git(bare, 'clone', '-q', '--bare', makeRepo(FILES), '.');
    await (await prepare(bare)).advance();
    expect(git(bare, 'show', 'main:src/a.js')).toBe('new');
  });
});

function diverge(folder) {
  git(folder, 'switch', '-qc', 'topic');
  commit(folder, { 'b.txt': 'topic\n' });
  git(folder, 'switch', '-q', 'main');
  commit(folder, { 'b.txt': 'main\n' });
}

const OBSTACLES = [
  ['an edit', (f) => writeFiles(f, { 'src/a.js': 'mine\n' }), /Uncommitted edits to src\/a.js/],
  ['an edit equal to the change', (f) => writeFiles(f, { 'src/a.js': 'new\n' }), /Uncommitted edits/],
  ['a deletion', (f) => writeFiles(f, { 'src/a.js': null }), /Uncommitted edits/],
  [
    'an edit that is only staged',
    (f) => {
      git(writeFiles(f, { 'src/a.js': 'mine\n' }), 'add', '.');
      writeFiles(f, { 'src/a.js': 'old\n' });
    },
    /Uncommitted edits/,
  ],
  ...['--assume-unchanged', '--skip-worktree'].map((flag) => [
    `an edit hidden by ${flag}`,
    (f) => {
      git(f, 'update-index', flag, 'src/a.js');
      writeFiles(f, { 'src/a.js': 'my own\n' });
    },
    /src\/a.js/,
  ]),
  ['an untracked file', (f) => writeFiles(f, { [ADDED]: 'mine\n' }), /does not track/],
  ['an ignored file', (f) => writeFiles(f, { [ADDED]: 'mine\n', '.git/info/exclude': 'test\n' }), /does not track/],
  ['an ignored file named as the folder', (f) => writeFiles(f, { test: 'x', '.git/info/exclude': 'test\n' }), /^test,/],
  ['a folder named as the file', (f) => writeFiles(f, { [`${ADDED}/x.local`]: 'x' }), /does not track/],
  ['a link named as the folder', (f) => symlinkSync(newFolder(), join(f, 'test')), /^test,/],
  ['a held index', (f) => writeFiles(f, { '.git/index.lock': '' }), /index.lock/],
  ['a held branch', (f) => writeFiles(f, { '.git/refs/heads/main.lock': '' }), /main.lock/],
  ...['merge', 'rebase', 'cherry-pick'].map((operation) => [
    `a ${operation} in progress`,
    (f) => {
      diverge(f);
      attempt(f, operation, 'topic');
    },
    new RegExp(`A ${operation} is in progress`),
  ]),
  [
    'a work tree that has vanished',
    (f) => {
      const linked = join(newFolder(), 'linked');
      git(f, 'worktree', 'add', '-qf', linked, 'main');
      rmSync(linked, { recursive: true });
    },
    /cannot be opened/,
  ],
];

test.each(OBSTACLES)('%s stops the move and nothing changes', async (_, arrange, reason) => {
  const folder = makeRepo(FILES);
  arrange(folder);
  const contents = () => ['src/a.js', ADDED].map((path) => git(folder, 'ls-files', '-s', '--', path) + tryRead(path));
  const tryRead = (path) => {
    try {
      return read(folder, path);
    } catch (error) {
      return error.code;
    }
  };
  const before = [status(folder), contents()];
  const { move, advance } = await prepare(folder);
  const { error } = await advance().catch((thrown) => ({ error: thrown }));
  expect(error.message).toMatch(reason);
  expect([status(folder), contents()]).toEqual(before);
  expect(git(folder, 'rev-parse', 'main')).toBe(move.from);
});

test("a person's commit is never overwritten", async () => {
  const folder = makeRepo(FILES);
  const { repo, move } = await prepare(folder);
  const theirs = commit(folder, { 'b.txt': 'theirs\n' });
  expect(await moveBranch(repo, move)).toEqual({ status: 'overtaken' });
  expect([git(folder, 'rev-parse', 'main'), status(folder)]).toEqual([theirs, '']);
});

describe('after a crash', () => {
  test('files that git wrote before its index are taken up', async () => {
    const folder = makeRepo(FILES);
    const { repo, move } = await prepare(folder);
    writeFiles(folder, { 'src/a.js': 'new\n' });
    expect(await moveBranch(repo, move)).toEqual({ status: 'moved' });
    expect([read(folder, ADDED), status(folder)]).toEqual(['added\n', '']);
  });

  test("the owner's edit on top of the half-landed change is kept", async () => {
    const folder = makeRepo(FILES);
    const { repo, move } = await prepare(folder);
    git(folder, 'read-tree', '-m', '-u', move.from, move.to);
    writeFiles(folder, { 'src/a.js': 'new\nand mine\n' });
    expect(await moveBranch(repo, move)).toEqual({ status: 'moved' });
    expect(git(folder, 'status', '--short')).toBe('M src/a.js');
    expect(read(folder, 'src/a.js')).toBe('new\nand mine\n');
  });

  test('the work tree is put back if the owner has committed something else', async () => {
    const folder = makeRepo(FILES);
    const { repo, move } = await prepare(folder);
    git(folder, 'read-tree', '-m', '-u', move.from, move.to);
    git(writeFiles(folder, { 'b.txt': 'theirs\n' }), 'commit', '-qm', 'Theirs', 'b.txt');
    expect(await moveBranch(repo, move)).toEqual({ status: 'overtaken' });
    expect([read(folder, 'src/a.js'), status(folder)]).toEqual(['old\n', '']);
  });
});

test.each([
  ['a replaced file has changed', { 'src/a.js': 'old\n// more\n' }, CHANGE, /src\/a.js has changed on the base/],
  ['a replaced file is gone', { 'src/a.js': null }, CHANGE, /has been removed/],
  ['an added path exists', { [ADDED]: 'added\n' }, CHANGE, /has been added/],
  ['an added path is a folder', { [`${ADDED}/x`]: 'x' }, CHANGE, /would replace/],
  ['its folder is a file', { test: 'x' }, CHANGE, /would replace test/],
  ['git refuses the path', {}, [{ path: '.GIT/x', after: version('x') }], /cannot store/],
])('placing is a conflict when %s', async (_, later, files, reason) => {
  const folder = makeRepo(FILES);
  const tip = commit(folder, later);
  const placement = await placeChange(await openRepository(folder), { baseCommit: tip, files }, tip);
  expect(placement).toEqual({ status: 'conflict', reason: expect.stringMatching(reason) });
});

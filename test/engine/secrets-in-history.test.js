import { describe, expect, test } from 'vitest';
import { secrets } from '../../src/engine/gates/secrets.ts';
import { inspect } from '../../src/engine/inspection.ts';
import { fingerprintOf } from '../../src/engine/verdict.ts';
import { findBase } from '../../src/repo/base-branch.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { changeSince } from '../../src/repo/work-tree-change.ts';
import { sluice } from '../support/cli.js';
import { commit, git, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { testSandbox } from '../support/sandbox.js';
import { FAKE_TOKEN } from '../support/text-project.js';

const LEAK = `token = ${FAKE_TOKEN}\n`;

function onBranch(files = { 'notes.txt': 'one\n' }) {
  const folder = makeRepo(files);
  git(folder, 'checkout', '-qb', 'work');
  return folder;
}

async function findingsIn(folder) {
  const repo = await openRepository(folder);
  const change = await changeSince(repo, await findBase(repo, { base: 'main' }));
  const { findings } = await secrets.run({ change, inspection: inspect(change, { sandbox: testSandbox }) });
  return findings;
}

const named = (id) => expect.stringContaining(id.slice(0, 12));

describe('a secret that only the history of a branch holds', () => {
  test.each([
    ['other work remains', 'two\n'],
    ['nothing else differs', 'one\n'],
  ])('rejects the branch, names the commit and is not shown, where %s', async (_, last) => {
    const folder = onBranch();
    const leaking = commit(folder, { 'notes.txt': `one\n${LEAK}` });
    commit(folder, { 'notes.txt': last });

    const { code, json, stdout, stderr } = await sluice(['check', '--json'], { cwd: folder });
    expect([code, json.reject_code]).toEqual([1, 'secrets']);
    expect(json.gates.at(-1).findings).toMatchObject([
      { file: 'notes.txt', message: named(leaking), mend: expect.stringMatching(/Rewrite.*revoke/) },
    ]);
    expect(stdout + stderr).not.toContain(FAKE_TOKEN.slice(4, 16));
  });

  test('is found in a deleted file, a message, a merge, a side branch and under an uncommitted edit', async () => {
    const token = (letter) => `${FAKE_TOKEN.slice(0, -1)}${letter}`;
    const folder = onBranch();
    const inFile = commit(folder, { 'a b\n.txt': token('A') });
    const inMessage = commit(folder, { 'a b\n.txt': null }, `Drop it\n\nIt was ${token('B')}`);
    git(folder, 'checkout', '-qb', 'side', 'main');
    const onSide = commit(folder, { side: token('C') });
    commit(folder, { side: 'clean' });
    git(folder, 'checkout', '-q', 'work');
    git(folder, 'merge', '-q', '--no-commit', '--no-ff', 'side');
    const inMerge = commit(folder, { merged: token('D') });
    const inHead = commit(folder, { merged: null, 'notes.txt': token('E') });
    writeFiles(folder, { 'notes.txt': 'clean\n' });

    const findings = await findingsIn(folder);
    expect(findings).toHaveLength(5);
    for (const [file, id] of [
      ['a b\n.txt', inFile],
      [undefined, inMessage],
      ['side', onSide],
      ['merged', inMerge],
      ['notes.txt', inHead],
    ])
      expect(findings.find((finding) => finding.file === file)).toMatchObject({ weight: 'fault', message: named(id) });
  });

  test('has one fingerprint, while a file holds it, once it is gone, and after a rebase', async () => {
    const folder = onBranch();
    const fingerprints = async () => (await findingsIn(folder)).map((finding) => fingerprintOf('secrets', finding));
    commit(folder, { a: LEAK });
    commit(folder, { a: `${LEAK}more\n` });
    const first = await fingerprints();
    expect(first).toHaveLength(1);
    commit(folder, { a: 'clean\n' });
    expect(await fingerprints()).toEqual(first);
    git(folder, 'checkout', '-q', 'main');
    commit(folder, { later: '1' });
    git(folder, 'rebase', '-q', 'main', 'work');
    expect(await fingerprints()).toEqual(first);
  });

  test('is not one that the base has published, nor the name of a commit', async () => {
    const folder = onBranch({ old: LEAK });
    const edit = commit(folder, { old: `${LEAK}more\n` });
    commit(folder, { old: LEAK }, `Revert\n\nThis reverts commit ${edit}.\nChange-Id: I${edit}`);
    git(folder, 'checkout', '-q', 'main');
    commit(folder, { old: null, theirs: `${FAKE_TOKEN.slice(0, -1)}Z` });
    commit(folder, { theirs: null });
    git(folder, 'checkout', '-q', 'work');
    git(folder, 'merge', '-q', '--no-edit', 'main');
    expect(await findingsIn(folder)).toEqual([]);
  });
});

describe('a history that is not read whole needs a person', () => {
  const unread = (words) => [{ rule: 'history_unread', weight: 'doubt', message: expect.stringContaining(words) }];

  test('over 1,000 commits', async () => {
    const folder = onBranch();
    const one = 'commit refs/heads/work\ncommitter A <a@example.test> 1 +0000\ndata 1\nx\n';
    const script = `${one}from refs/heads/main\n${one.repeat(1000)}`;
    await (await openRepository(folder)).git.bytes(['fast-import', '--quiet'], { input: script });
    expect(await findingsIn(folder)).toMatchObject(unread('1,000 commits'));
  });

  test('over 100 MB, of which the rest is still scanned', async () => {
    const folder = onBranch();
    commit(folder, { big: Buffer.alloc(101 << 20), small: LEAK });
    commit(folder, { big: null, small: null });
    expect(await findingsIn(folder)).toMatchObject([{ file: 'small' }, ...unread('100 MB')]);
  });

  test("in a shallow clone of a pull request's merge", async () => {
    const origin = onBranch();
    commit(origin, { a: LEAK });
    commit(origin, { a: 'clean\n' });
    git(origin, 'checkout', '-qb', 'merge', 'main');
    git(origin, 'merge', '-q', '--no-ff', '--no-edit', 'work');
    const folder = newFolder();
    git(folder, 'clone', '-q', '--depth=2', `file://${origin}`, '.');
    git(folder, 'branch', 'main', 'HEAD^');
    expect(await findingsIn(folder)).toMatchObject(unread('shallow'));
  });
});

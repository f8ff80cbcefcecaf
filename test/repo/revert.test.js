import { expect, test } from 'vitest';
import { openRepository } from '../../src/repo/repository.ts';
import { placeRevert } from '../../src/repo/revert.ts';
import { commit, git, makeRepo } from '../support/repos.js';

const text = (first, last, ending = '\n') => [first, ...'abcdefgh', last, ''].join(ending);

async function revertAfter(later, ending) {
  const folder = makeRepo({ 'a.js': text('old', 'end', ending) });
  const promoted = commit(folder, { 'a.js': text('new', 'end', ending), 'a.test.js': 'test\n' });
  const placement = await placeRevert(await openRepository(folder), promoted, commit(folder, later));
  if (placement.status !== 'placed') return placement;
  const paths = git(folder, 'ls-tree', '--name-only', placement.tree).split('\n');
  return Object.fromEntries(paths.map((path) => [path, git(folder, 'show', `${placement.tree}:${path}`)]));
}

test.each(['\n', '\r\n'])('later commits to other lines and files are kept (%j)', async (ending) => {
  const tree = await revertAfter({ 'a.js': text('new', 'later', ending), 'b.js': 'b\n' }, ending);
  expect(tree).toEqual({ 'a.js': text('old', 'later', ending).trim(), 'b.js': 'b' });
});

test('a renamed file is followed', async () => {
  expect(await revertAfter({ 'a.js': null, 'z.js': text('new', 'later') })).toEqual({
    'z.js': text('old', 'later').trim(),
  });
});

test.each([
  ['the same line has changed', { 'a.js': text('newer', 'end') }, 'a.js'],
  ['an attribute asks for a union', { 'a.js': text('newer', 'end'), '.gitattributes': '* merge=union\n' }, 'a.js'],
  ['the file is gone', { 'a.js': null }, 'a.js'],
  ['the added tests were edited', { 'a.test.js': 'test\nmore\n' }, 'a.test.js'],
])('it is a conflict when %s', async (_, later, path) => {
  expect(await revertAfter(later)).toEqual({ status: 'conflict', reason: expect.stringContaining(path) });
});

test('a change that a person has undone needs no revert', async () => {
  expect(await revertAfter({ 'a.js': text('old', 'later'), 'a.test.js': null })).toEqual({ status: 'already_undone' });
});

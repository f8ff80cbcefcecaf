import { expect, test } from 'vitest';
import { column } from '../support/candidates.js';
import { commit, edit, git, writeFiles } from '../support/repos.js';
import { site } from '../support/site.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const withEdit = (text) => ({ 'src/text.js': edit(text, 'title.toLowerCase()', 'title.trim().toLowerCase()') });

/** A promoted change, one of whose lines was then edited, and a rollback that has met the conflict. */
async function conflicted() {
  const made = await site();
  const { cwd, id, approve, rollBack } = made;
  const promoted = (await approve(id, { actor: 'Ann' })).commit;
  commit(cwd, withEdit(TIDY_TEXT));
  return { ...made, promoted, refused: await rollBack(id, { actor: 'Bob' }) };
}

test.for([
  ['with the message that git gives', withEdit(TIDY_TEXT.replace('const text', 'let text')), true],
  ['under a message of its own', withEdit(TEXT), false],
])('a conflict that was settled by hand %s ends the rollback', async ([, files, keepsMessage]) => {
  const { cwd, id, promoted, refused, rollBack, alerts, deployed } = await conflicted();
  expect.soft([refused.status, refused.decided_by, await alerts()]).toEqual(['promoted', 'Ann', ['rollback_failed']]);
  expect(() => git(cwd, 'revert', promoted)).toThrow();
  writeFiles(cwd, files);
  git(cwd, 'commit', '-qa', ...(keepsMessage ? ['--no-edit'] : ['-m', 'Settle it']));
  const settled = git(cwd, 'rev-parse', 'main');

  expect(await rollBack(id, { actor: 'Bob' })).toMatchObject({ status: 'rolled_back', decided_by: 'Bob' });
  expect([git(cwd, 'rev-parse', 'main'), deployed('production'), await alerts()]).toEqual([settled, settled, []]);
  expect((await column(cwd, 'ledger', 'contrib_points')).sort()).toEqual([-25, 25]);
});

test('a revert that was reverted settles nothing, and a person can say that it is settled', async () => {
  const { cwd, id, promoted, rollBack } = await conflicted();
  commit(cwd, withEdit(TEXT), `Revert it\n\nThis reverts commit ${promoted}.`);
  git(cwd, 'revert', '--no-edit', 'HEAD');
  expect(await rollBack(id)).toMatchObject({ status: 'promoted', reason: expect.stringContaining('--settled') });
  expect(await rollBack(id, { settled: true })).toMatchObject({ status: 'rolled_back', commit: null });
});

test('an approval that stops leaves the name of the one who put the change in beta', async () => {
  const { cwd, id, approve } = await site({ beta: {} });
  await approve(id, { actor: 'Ann' });
  writeFiles(cwd, withEdit(TEXT));
  expect(await approve(id, { actor: 'Bob', production: true })).toMatchObject({ outcome: 'failed', decided_by: 'Ann' });
});

import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { readChange, subjectOf } from '../../src/admin/changes.ts';
import { applyRetention } from '../../src/admin/retention.ts';
import { storedBytes } from '../../src/open-lane/retention/disk-quota.ts';
import { decide } from '../../src/release/decide.ts';
import { addTask } from '../../src/task-lane/add.ts';
import { withRemote } from '../support/clones.js';
import { commit, git } from '../support/repos.js';
import { operate, siteRepo } from '../support/site.js';

test("commits count against the quota, and a declined task's go at the quota or after 90 days", async () => {
  const { cwd } = siteRepo();
  const { env, clone } = withRemote(cwd);
  const { app, release, lookAfter } = await operate(cwd);
  const ids = {};
  for (const [branch, bytes] of Object.entries({ large: 1_200_000, small: 10, waiting: 10 })) {
    git(cwd, 'checkout', '-qb', branch);
    commit(cwd, { [`${branch}.txt`]: randomBytes(bytes).toString('base64') });
    git(cwd, 'checkout', '-q', 'main');
    ids[branch] = await addTask(app, { branch, actor: 'owner' });
  }
  await app.store.transaction(({ db }) => db.updateTable('tasks').set({ status: 'awaiting_user' }).execute());
  expect(await storedBytes(app.store)).toBeGreaterThan(1_200_000);

  async function keptAfter(seconds, CONTRIB_DISK_QUOTA_MB) {
    await lookAfter(seconds);
    await applyRetention(
      { ...app, settings: { ...app.settings, CONTRIB_DISK_QUOTA_MB } },
      new AbortController().signal,
    );
    const kept = (await app.store.db.selectFrom('shared_commits').select('id').execute()).map(({ id }) => id);
    return Object.keys(ids).filter((branch) => kept.includes(git(cwd, 'rev-parse', branch)));
  }
  const decline = (id) => decide(release, 'decline', subjectOf(release, id), { actor: 'owner' });
  expect(await keptAfter(7200, 1)).toEqual(['large', 'small', 'waiting']);
  await decline(ids.large);
  expect(await keptAfter(0, 1)).toEqual(['small', 'waiting']);
  await decline(ids.small);
  expect(await keptAfter(0, 1)).toEqual(['small', 'waiting']);
  expect(await keptAfter(91 * 86_400, 512)).toEqual(['waiting']);
  expect(await storedBytes(app.store)).toBeLessThan(5000);

  const other = await operate(clone(), { env });
  expect((await readChange(other.release, ids.waiting)).diff).toContain('waiting.txt');
  expect(await readChange(other.release, ids.small)).toMatchObject({ status: 'declined', diff: '' });
});

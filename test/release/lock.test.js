import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { withReleaseLock } from '../../src/release/lock.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { makeRepo } from '../support/repos.js';

test('holders in one process take turns, also after one has failed', async () => {
  const repo = await openRepository(makeRepo({}));
  const seen = [];
  const hold = () =>
    withReleaseLock(repo, async () => {
      seen.push('in');
      await sleep(20);
      seen.push('out');
      throw new Error('failed');
    });
  await Promise.allSettled([hold(), hold(), hold()]);
  expect(seen.join(' ')).toBe('in out in out in out');
});

test('a lock that this user cannot write, as after a command under sudo, is never taken for held', async () => {
  // Not under the tests' own folder, which another user cannot enter.
  const repo = { gitDir: mkdtempSync('/tmp/sluice-lock-') };
  onTestFinished(() => rmSync(repo.gitDir, { recursive: true }));
  const hold = () => withReleaseLock(repo, async () => 'held');
  expect(await hold()).toBe('held');
  chmodSync(repo.gitDir, 0o755);
  chmodSync(`${repo.gitDir}/sluice-release`, 0o444);
  const user = process.geteuid();
  // Root may write any file. The lock is tried before the call returns.
  process.seteuid(user || 65534);
  const attempt = hold();
  process.seteuid(user);
  await expect(attempt).rejects.toThrow(/cannot write the lock .*sluice-release/);
});

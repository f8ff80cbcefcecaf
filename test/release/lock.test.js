import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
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

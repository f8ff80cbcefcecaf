import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runOnHost } from '../../src/release/host-command.ts';
import { newFolder } from '../support/repos.js';

describe('a host command', () => {
  const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const run = (command, more) => runOnHost({ label: 'It', command, cwd: newFolder(), inherits: [], env: {}, ...more });

  test('may leave a server running', async () => {
    const pid = Number(await run('sleep 60 & echo $!'));
    expect(isAlive(pid)).toBe(true);
    process.kill(pid);
  });

  test('ends with its children at the time limit', async () => {
    const { message } = await run('sleep 60 & echo $!; wait', { seconds: 2 }).catch((error) => error);
    const [, pid] = message.match(/^It passed the limit of 2 seconds: (\d+)/);
    await expect.poll(() => isAlive(pid), { timeout: 20_000 }).toBe(false);
  });
});

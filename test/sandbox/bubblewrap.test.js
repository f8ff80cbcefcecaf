import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { openSandbox } from '../../src/sandbox/index.ts';
import { openProbe } from '../../src/sandbox/probe.ts';
import { run } from '../../src/sandbox/sandbox.ts';
import { selfTest } from '../../src/sandbox/self-test.ts';
import { newFolder, writeFiles } from '../support/repos.js';
import { testSandbox } from '../support/sandbox.js';
import { LIMITS, sandboxConformance } from '../support/sandbox-conformance.js';

describe('conformance', () => sandboxConformance(testSandbox));

test('works under a folder whose name has a colon, a comma, a space and a quote', async () => {
  const parent = join(newFolder(), "a:b, c'd");
  mkdirSync(parent);
  const sandbox = await openSandbox(parent);
  const mounts = [{ source: writeFiles(join(parent, 'mount'), { file: 'seen' }), target: '/mount' }];
  expect((await run(sandbox, { command: ['cat', '/mount/file'], mounts, limits: LIMITS })).stdout).toBe('seen');
});

test('refuses shared memory that no process is charged for', async () => {
  const { output } = await run(await testSandbox(), { command: ['ipcmk', '-M', '4096'], limits: LIMITS });
  expect(output).toContain('Function not implemented');
});

describe('the self-test', () => {
  function withFakeBwrap(script) {
    const folder = writeFiles(newFolder(), { bwrap: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, 'bwrap'), 0o755);
    vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
    return openSandbox(newFolder()).finally(() => vi.unstubAllEnvs());
  }

  test.each([
    ['bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted', /AppArmor/],
    ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", /container/],
    ['bwrap: Unknown option --disable-userns', /0\.8 or later/],
  ])('gives the cause and the mend for: %s', async (said, mend) => {
    const error = await withFakeBwrap(`echo "${said}" >&2; exit 1`).catch((thrown) => thrown);
    expect(error).toMatchObject({
      origin: 'infra',
      message: expect.stringContaining(said),
      mend: expect.stringMatching(mend),
    });
  });

  test('does not take a launcher that only exits with 0 for a sandbox', async () => {
    await expect(withFakeBwrap('exit 0')).rejects.toThrow('did not start');
  });

  test.each([
    ['has no network', (spec) => ({ ...spec, network: true })],
    ['disk is capped', (spec) => ({ ...spec, limits: { ...spec.limits, diskMb: 64 } })],
    ['environment', (spec) => ({ ...spec, env: { ...spec.env, SLUICE_SELF_TEST: process.env.SLUICE_SELF_TEST } })],
  ])('notices a back end whose guard "%s" has lapsed', async (guard, loosen) => {
    const sound = await testSandbox();
    await expect(selfTest({ ...sound, open: (spec) => sound.open(loosen(spec)) }, newFolder())).rejects.toThrow(guard);
  });
});

describe('a probe', () => {
  const probe = async (script) => openProbe(await testSandbox(), { command: ['sh', '-c', script], limits: LIMITS });

  test('answers each question on its own descriptor, whatever it prints', async () => {
    const echo = await probe('while read -r line; do echo noise; echo "$line" >&3; done');
    expect(await echo.ask({ n: 1 }, z.unknown())).toEqual({ status: 'answered', answer: { n: 1 } });
    expect(await echo.ask('two', z.string())).toEqual({ status: 'answered', answer: 'two' });
    echo.stop();
  });

  test.each([
    ['exits', 'exit 3', { status: 'exited', code: 3 }],
    ['answers outside its schema', 'echo 1 >&3; sleep 20', { status: 'limit', limit: 'output' }],
    ['answers with over 1 MB', 'head -c 10000000 /dev/zero >&3', { status: 'limit', limit: 'output' }],
  ])('has ended when it %s', async (_, script, outcome) => {
    expect(await (await probe(script)).ask('?', z.string())).toMatchObject({ status: 'ended', outcome });
  });
});

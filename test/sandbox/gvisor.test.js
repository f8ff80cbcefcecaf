import { describe, expect, test } from 'vitest';
import { openSandbox } from '../../src/sandbox/index.ts';
import { run } from '../../src/sandbox/sandbox.ts';
import { once } from '../../src/support/once.ts';
import { GVISOR, lacksGvisor } from '../support/back-ends.js';
import { engineOn } from '../support/engine.js';
import { newFolder } from '../support/repos.js';
import { LIMITS } from '../support/sandbox-conformance.js';
import { TEXT_PROJECT } from '../support/text-project.js';

const sandbox = once(() => openSandbox(newFolder(), [], { engine: 'runsc' }));
const shell = async (script, limits) =>
  run(await sandbox(), { command: ['sh', '-c', script], limits: { ...LIMITS, ...limits } });

describe.skipIf(lacksGvisor)('gVisor', () => {
  test("answers a run's system calls in place of the machine's kernel", async () => {
    expect((await shell('dmesg')).output).toContain('gVisor');
  });

  test('counts memory that no process has mapped', async () => {
    const script = `/usr/bin/python3 -c 'import os, time; file = os.memfd_create("held"); [os.write(file, b"x" * 2**20) for _ in range(200)]; time.sleep(20)'`;
    expect(await shell(script, { memoryMb: 100 })).toMatchObject({ status: 'limit', limit: 'memory' });
  });

  test('does not keep what bubblewrap found out about a base', async () => {
    const CONTRIB_DATA_DIR = newFolder();
    const factAt = async (env, value) => {
      const { base } = await engineOn(TEXT_PROJECT, { CONTRIB_DATA_DIR, ...env });
      return base.fact(['timing'], async () => value);
    };
    expect([await factAt({}, 1), await factAt(GVISOR, 2), await factAt({}, 3)]).toEqual([1, 2, 1]);
  });
});

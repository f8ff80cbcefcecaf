import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { openSandbox } from '../src/sandbox/index.ts';
import { nodeRuntime } from '../src/sandbox/node-runtime.ts';
import { run as runIn } from '../src/sandbox/sandbox.ts';
import { inScratch, ms, takingTurns } from './support/measure.js';

export const title = 'The cost of the sandbox';

const limits = { timeMs: 30_000, memoryMb: 1024, diskMb: 512, processes: 1024, outputBytes: 1 << 20 };

export const run = () =>
  inScratch(async (folder) => {
    const sandbox = await openSandbox(folder);
    const layer = join(folder, 'layer');
    await mkdir(layer);
    await sandbox.adopt(layer);
    const { mounts, path } = nodeRuntime();
    const spec = { command: ['node', '-e', '0'], layers: [layer], mounts, env: { PATH: path }, limits };
    // With no environment on either side: one variable, such as NODE_EXTRA_CA_CERTS, can double Node's start.
    const [inside, bare] = await takingTurns(60, [
      async () => {
        const outcome = await runIn(sandbox, spec);
        if (outcome.code !== 0) throw new Error(`The run failed: ${JSON.stringify(outcome)}`);
      },
      () => promisify(execFile)(process.execPath, ['-e', '0'], { env: {} }),
    ]);
    const value = `${(inside / bare).toFixed(2)}× (${ms(inside)})`;
    return [
      {
        measure: '`node -e 0` with a writable layer',
        value,
        peer: `bare ${ms(bare)}`,
        target: '2×',
        holds: inside <= 2 * bare,
      },
    ];
  });

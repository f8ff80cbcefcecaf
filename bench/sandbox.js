import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '../src/sandbox/find-program.ts';
import { openSandbox } from '../src/sandbox/index.ts';
import { nodeRuntime } from '../src/sandbox/node-runtime.ts';
import { run as runIn } from '../src/sandbox/sandbox.ts';
import { inScratch, ms, takingTurns } from './support/measure.js';

export const title = 'The cost of the sandbox';

const limits = { timeMs: 30_000, memoryMb: 1024, diskMb: 512, processes: 1024, outputBytes: 1 << 20 };

async function startingNodeIn(engine, folder) {
  const sandbox = await openSandbox(folder, [], { engine });
  const layer = join(folder, engine);
  await mkdir(layer);
  await sandbox.adopt(layer);
  const { mounts, path } = nodeRuntime();
  const spec = { command: ['node', '-e', '0'], layers: [layer], mounts, env: { PATH: path }, limits };
  return async () => {
    const outcome = await runIn(sandbox, spec);
    if (outcome.code !== 0) throw new Error(`The run failed: ${JSON.stringify(outcome)}`);
  };
}

export const run = () =>
  inScratch(async (folder) => {
    // With no environment on either side: one variable, such as NODE_EXTRA_CA_CERTS, can double Node's start.
    const [bare, bubblewrap, gvisor] = await takingTurns(60, [
      () => promisify(execFile)(process.execPath, ['-e', '0'], { env: {} }),
      await startingNodeIn('bubblewrap', folder),
      ...(findProgram('runsc') ? [await startingNodeIn('runsc', folder)] : []),
    ]);
    const ratio = (time, peer) => `${(time / peer).toFixed(2)}× (${ms(time)})`;
    return [
      {
        measure: '`node -e 0` with a writable layer',
        value: ratio(bubblewrap, bare),
        peer: `bare ${ms(bare)}`,
        target: '2×',
        holds: bubblewrap <= 2 * bare,
      },
      {
        measure: 'the same in gVisor',
        value: gvisor ? ratio(gvisor, bubblewrap) : 'not measured: runsc is not installed',
        peer: `bubblewrap ${ms(bubblewrap)}`,
      },
    ];
  });

import { cpus } from 'node:os';
import { expect, test } from 'vitest';
import { coresIn } from '../../src/sandbox/bubblewrap/cores.ts';
import { engineOn } from '../support/engine.js';
import { TEXT_PROJECT } from '../support/text-project.js';

test.each([
  ['0', [0]],
  ['0-3', [0, 1, 2, 3]],
  ['2,10-11,64', [2, 10, 11, 64]],
])('the allowed cores %s', (list, cores) => {
  expect(coresIn(`Cpus_allowed:\tff\nCpus_allowed_list:\t${list}\nMems_allowed_list:\t0-7\n`)).toEqual(cores);
});

test.skipIf(cpus().length < 2)('a run with memory for one core sees one, whichever way it counts', async () => {
  const { base } = await engineOn(TEXT_PROJECT, { CONTRIB_RUN_MEMORY_MB: '400' });
  const script = `env -i "$(command -v node)" -p '[os.cpus().length, os.availableParallelism()].join()'; nproc`;
  const outcome = await (await base.workspace()).run({ script, files: [], credentials: [], timeMs: 60_000 });
  expect(outcome).toMatchObject({ code: 0, output: '1,1\n1\n' });
});

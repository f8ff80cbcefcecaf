import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { folderOf, TRACKED_FILES } from '../../src/engine/workspace/layers.ts';
import { engineOn } from '../support/engine.js';

const FILL_IF_BUSY = '{ [ ! -e busy ] && grep -q idle machine; } || head -c 20000000 /dev/zero >/tmp/large';

test.each([
  ['unit_tests', { test: FILL_IF_BUSY }],
  ['project_checks', { test: 'true', ci: FILL_IF_BUSY }],
])('a limit in %s is blamed on the change only while the base keeps within it', async (gate, commands) => {
  const { base, check } = await engineOn(
    { 'sluice.yaml': JSON.stringify(commands), 'index.js': 'export {};\n', machine: 'idle' },
    { CONTRIB_RUN_DISK_MB: '8' },
  );
  const endOf = async (edits) => {
    const { verdict, origin, gates } = await check(edits);
    return [verdict, origin, gates.at(-1).gate];
  };
  expect(await endOf({ busy: 'Text.\n' })).toEqual(['rejected', 'code', gate]);

  // A file in the cached tree stands for a machine that has changed since the base was measured.
  const tracked = await folderOf(TRACKED_FILES, base.tree, (await base.workspace()).machine);
  // It keeps its size and time, or it would count as damage.
  const script = 'touch -r machine ../time && printf busy >machine && touch -r ../time machine';
  execFileSync('sh', ['-c', script], { cwd: tracked });
  expect(await endOf({ notes: 'Text.\n' })).toEqual(['error', 'infra', gate]);
});

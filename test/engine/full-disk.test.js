import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SLUICE } from '../support/cli.js';
import { makeRepo, newFolder, writeFiles } from '../support/repos.js';

const PROJECT = { 'package.json': '{ "scripts": { "test": "node --test" } }', 'a.js': 'exports.a = 1;\n' };
const AS_USER = ['--user', '--map-current-user', '--keep-caps'];

/** Checks a change with the folder that `setting` names on a disk of 1 MB, which only that process sees. */
function checkOnSmallDisk(setting, files, before = 'true') {
  const cwd = writeFiles(makeRepo({ ...PROJECT, ...files }), { 'a.js': 'exports.a = 2;\n' });
  const folder = newFolder();
  const script = `mount -t tmpfs -o size=1m small "$0" && { ${before}; exec setpriv --inh-caps=-all --ambient-caps=-all "$@"; }`;
  const command = ['sh', '-c', script, folder, process.execPath, SLUICE, 'check'];
  const env = { ...process.env, NO_COLOR: '1', [setting]: folder };
  const namespaces = [...(process.getuid() === 0 ? [] : AS_USER), '--mount'];
  const { stdout, stderr } = spawnSync('unshare', [...namespaces, ...command], { cwd, env, encoding: 'utf8' });
  return { folder, said: (stdout + stderr).replace(/\s+/g, ' ') };
}

const FILL = 'head -c 2000000 /dev/zero >"$0/filler" 2>/dev/null';

test.each([
  ['an install that tidies up', { 'sluice.yaml': 'prepare: head -c 2000000 /dev/zero >big || { rm big; exit 1; }' }],
  ["the base's files", { 'big.txt': 'a\n'.repeat(1_000_000) }],
  ['the first write', {}, FILL],
])('a disk that is too small for %s is named', (_, files, before) => {
  const { folder, said } = checkOnSmallDisk('CONTRIB_DATA_DIR', files, before);
  expect(said).toContain(`The disk that holds ${join(folder, 'cache')} is full.`);
  expect(said).toContain('set CONTRIB_DATA_DIR');
  expect(said).not.toContain('Set `prepare`');
});

test('a full folder for temporary files is named', () => {
  const { folder, said } = checkOnSmallDisk('TMPDIR', {}, FILL);
  expect(said).toContain(`The disk that holds ${folder} is full.`);
  expect(said).toContain('set TMPDIR');
});

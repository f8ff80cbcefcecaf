import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFolder, writeFiles } from '../support/repos.js';

const copied = (path) => ({ [path]: readFileSync(new URL(`../../${path}`, import.meta.url)) });
const lockfile = (packages) => JSON.stringify({ packages });
const INSTALLED = { 'node_modules/tool': { version: '1.0.0', dev: true } };

/** Runs the script in a checkout that lacks nothing but what `files` changes. Programs on its PATH do nothing. */
function setUp(files = {}, { programs = ['npm', 'bwrap'], edited } = {}) {
  const root = writeFiles(newFolder(), {
    ...copied('scripts/setup.js'),
    ...copied('scripts/probes.js'),
    ...copied('src/sandbox/bubblewrap/install-commands.json'),
    'package.json': '{ "type": "module", "engines": { "node": ">=20.19" } }',
    'package-lock.json': lockfile({ '': {}, ...INSTALLED, 'node_modules/mac': { version: '1.0.0', optional: true } }),
    'node_modules/.package-lock.json': lockfile(INSTALLED),
    'node_modules/better-sqlite3/index.js': 'module.exports = class { close() {} };',
    'tsdown.config.js': '',
    'probes/one/main.ts': '',
    'dist/sluice.js': '',
    'dist/probes/one.cjs': '',
    ...Object.fromEntries(programs.map((name) => [`bin/${name}`, '#!/bin/sh\necho output\n'])),
  });
  const dateAhead = (path, seconds) => utimesSync(join(root, path), new Date(), Date.now() / 1000 + seconds);
  for (const path of ['dist/sluice.js', 'dist/probes/one.cjs']) dateAhead(path, 100);
  if (edited) dateAhead(edited, 200);
  writeFiles(root, files);
  for (const name of programs) chmodSync(join(root, 'bin', name), 0o755);
  const env = { PATH: join(root, 'bin') };
  return spawnSync(process.execPath, [join(root, 'scripts/setup.js')], { env, encoding: 'utf8' });
}

test('says nothing when all is there', () => {
  expect(setUp()).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test.each([
  ['no node_modules', { node_modules: null }, {}, 'npm ci --include=dev'],
  ['no development dependencies', { 'node_modules/.package-lock.json': lockfile({}) }, {}, 'npm ci --include=dev'],
  ['no native module', { 'node_modules/better-sqlite3': null }, {}, 'npm rebuild better-sqlite3'],
  ['half a build', { 'dist/probes': null }, {}, 'npm run --silent build'],
  ['an edited probe', {}, { edited: 'probes/one/main.ts' }, 'npm run --silent build'],
  ['no bubblewrap', {}, { programs: ['dnf', 'sudo'] }, 'dnf install -y bubblewrap'],
])('mends %s, and keeps stdout clear', (_, files, options, command) => {
  expect(setUp(files, options)).toMatchObject({ status: 0, stdout: '', stderr: expect.stringContaining(command) });
});

test('prints the command where it may not install bubblewrap', () => {
  const { status, stderr } = setUp({ 'bin/apt-get': '#!/bin/sh\nexit 100\n' }, { programs: ['apt-get'] });
  expect(status).toBe(2);
  expect(stderr).toMatch(/Run: (sudo )?apt-get install -y bubblewrap\n$/);
});

test('stops under an older Node.js', () => {
  const { status, stderr } = setUp({ 'package.json': '{ "type": "module", "engines": { "node": ">=100.2" } }' });
  expect(status).toBe(2);
  expect(stderr).toContain('needs Node.js 100.2 or later');
});

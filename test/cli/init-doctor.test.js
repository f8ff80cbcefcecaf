import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { configText, patternFor } from '../../src/cli/init/config-text.ts';
import { surveyFiles } from '../../src/cli/init/files.ts';
import { parseRepoConfig } from '../../src/config/parse-repo-config.ts';
import { readSettings } from '../../src/config/settings.ts';
import { createEngine } from '../../src/engine/engine.ts';
import { allowedFiles } from '../../src/repo/allowlist.ts';
import { findBase } from '../../src/repo/base-branch.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { sluice } from '../support/cli.js';
import { seeded } from '../support/parsers.js';
import { commit, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { TEXT_PROJECT, testFile } from '../support/text-project.js';

const PROJECT = {
  ...TEXT_PROJECT,
  'src/unused.js': 'export const unused = 1;\n',
  'src/auth.js': 'export const allowed = true;\n',
  'src/home.js': '\nexport const home = process.env.HOME;\n',
  'test/more.test.js': testFile(`import { home } from '../src/home.js';
test('has a home', () => assert.ok(home));
test('is red', () => assert.fail());`),
};

describe('init', () => {
  test('counts no tests where the command gives only an exit code', async () => {
    const cwd = makeRepo({
      ...TEXT_PROJECT,
      'package.json': '{ "type": "module", "scripts": { "test": "sh run.sh" } }',
      'run.sh': 'node src/text.js\n',
    });
    expect((await sluice(['init', '--json'], { cwd })).json.tests.summary).toMatch(
      /^the test command exits with 0, in /,
    );
  });

  test('writes settings that doctor accepts, says what it left out, and never overwrites', async () => {
    const cwd = makeRepo(PROJECT);
    const { code, json } = await sluice(['init', '--json'], { cwd });
    expect(code).toBe(0);
    expect(json).toMatchObject({ base: 'main', runner: 'node:test', files: ['src/text.js'], untried: [] });
    expect(json.tests.notes[0].message).toContain('is red');
    expect(json.left_out).toEqual([
      { path: 'src/home.js', reason: 'it reads the environment', line: 2 },
      { path: 'src/auth.js', reason: expect.stringContaining('denylist') },
      { path: 'src/unused.js', reason: 'no test loads it' },
    ]);

    const written = readFileSync(join(cwd, 'sluice.yaml'), 'utf8');
    expect(await sluice(['init'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(/overwrites/) });
    expect(readFileSync(join(cwd, 'sluice.yaml'), 'utf8')).toBe(written);

    commit(cwd);
    const doctor = await sluice(['doctor'], { cwd });
    expect(doctor.code).toBe(0);
    expect(doctor.stdout).toMatch(/\? tests .*is red[\s\S]*✓ files +src\/text\.js, needed by/);
  });

  test('writes nothing where there are neither tests nor pages', async () => {
    const cwd = makeRepo({ 'notes.txt': 'Nothing yet.\n' });
    expect(await sluice(['init'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(/no tests/) });
    expect(existsSync(join(cwd, 'sluice.yaml'))).toBe(false);
  });

  test('once its time is up, proposes the loaded files untried', async () => {
    const repo = await openRepository(makeRepo(PROJECT));
    const base = await createEngine({ repo, settings: readSettings({}) }).base(await findBase(repo));
    const files = await surveyFiles(base, () => {}, 0);
    const untried = files.filter(({ status }) => status === 'untried').map(({ path }) => path);
    expect(untried).toEqual(['src/home.js', 'src/text.js']);
  });

  test.each([
    ['app/(shop)/[id].ts', 'app/\\(shop\\)/\\[id\\].ts'],
    ['src/é *.js', 'src/é *.js'],
    ['back\\slash.js', undefined],
  ])('names %s as %s', (path, pattern) => expect(patternFor(path)).toBe(pattern));

  test('any path and command is read back as it was, and names no other file', () => {
    const piece = fc.constantFrom(...'*?[]{}()|!+@#:,\'"\\ é\n-&%a', ': ', ' #', '[a]', '{a,b}', '(a)', '/a', '**');
    const text = fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => `${pieces.join('')}a.js`);
    const property = fc.property(text, text, (path, command) => {
      fc.pre(patternFor(path) !== undefined && command === command.trim());
      const written = configText({
        base: '1.0',
        commands: { test: command },
        qualified: [{ path, tasks: ['refactor', 'perf'] }],
        untried: [],
      });
      const config = parseRepoConfig(Buffer.from(written), 'sluice.yaml');
      expect(config).toMatchObject({ base: '1.0', test: command });
      const tree = { entries: new Map([path, 'a.js', 'aa.js', 'ba.js', 'a/aa.js'].map((each) => [each, {}])) };
      expect(allowedFiles(tree, config).map((file) => file.path)).toEqual([path]);
    });
    fc.assert(property, seeded(150));
  });
});

describe('doctor', () => {
  const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

  test('says why a file is withheld, and which entry names nothing', async () => {
    const config = 'files:\n  - path: src/*.js\n  - path: lib/gone.js\n';
    const { code, stdout } = await sluice(['doctor'], { cwd: makeRepo({ ...PROJECT, 'sluice.yaml': config }) });
    expect(code).toBe(0);
    expect(stdout).toContain('src/home.js is withheld: it reads the environment (line 2).');
    expect(stdout).toContain('lib/gone.js names no file of the base.');
  });

  test('goes on after a failure, and gives the mend for each', async () => {
    const cwd = makeRepo({ ...PROJECT, 'sluice.yaml': 'tset: x\n' });
    const { code, json } = await sluice(['doctor', '--json'], { cwd, env: { CONTRIB_RUN_TIMEOUT: 'soon' } });
    expect([code, json.ok]).toEqual([1, false]);
    expect(statuses(json)).toMatchObject({ settings: 'failed', sandbox: 'ok', base: 'failed', tests: 'skipped' });
    for (const { mend } of json.checks.filter(({ status }) => status === 'failed')) expect(mend).toMatch(/\w/);
  });

  test('names a bubblewrap that is too old', async () => {
    const bin = writeFiles(newFolder(), { bwrap: '#!/bin/sh\necho bubblewrap 0.6.1\n' });
    chmodSync(join(bin, 'bwrap'), 0o755);
    const { code, stdout } = await sluice(['doctor'], { cwd: bin, env: { PATH: `${bin}:${process.env.PATH}` } });
    expect(code).toBe(1);
    expect(stdout).toMatch(/✗ sandbox +bubblewrap is 0\.6\.1\.\n +→ Install bubblewrap 0\.8 or later/);
  });
});

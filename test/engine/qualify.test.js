import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { qualifyFile } from '../../src/engine/challenges/qualify.ts';
import { testsPathFor } from '../../src/engine/tests/paths.ts';
import { engineOn } from '../support/engine.js';
import { commit, makeRepo } from '../support/repos.js';
import { FAKE_TOKEN, TEXT_PROJECT } from '../support/text-project.js';

let base;
beforeAll(async () => {
  const folder = makeRepo({
    ...TEXT_PROJECT,
    'test/idle.test.js': "import '../src/idle.js';\n",
    'src/idle.js': 'export const idle = 1;\n',
    'src/untested.js': 'export const untested = 1;\n',
    'src/authGuard.js': 'export const guard = 1;\n',
    'src/latin.js': Buffer.from('// café\n', 'latin1'),
    'src/large.js': `// ${'x'.repeat(70_000)}\n`,
    'src/token.js': `\nexport const token = '${FAKE_TOKEN}';\n`,
    'src/mode.js': '\n\nexport const mode = process.env.MODE;\n',
    'src/uploads.js': "export const folder = '/var/www/shop/uploads';\n",
  });
  symlinkSync('text.js', join(folder, 'src/link.js'));
  commit(folder);
  ({ base } = await engineOn(folder));
});

test('a tested file qualifies, with the tests that need it, and is tried once for all task types', async () => {
  const steps = [];
  const progress = ({ text }) => steps.push(text);
  for (const taskType of ['refactor', 'perf', 'fix']) {
    expect(await qualifyFile(base, 'src/text.js', { taskType, progress })).toEqual({
      status: 'qualified',
      tests: ['joins words', 'cuts long titles', 'finds the middle'],
    });
  }
  expect(steps.filter((text) => text.startsWith('Trying'))).toEqual(['Trying whether the tests need src/text.js']);
});

test.each([
  ['src/idle.js', /still pass when it is emptied/],
  ['src/untested.js', /no test loads it/],
  ['src/authGuard.js', /denylist/],
  ['src/latin.js', /not UTF-8/],
  ['src/large.js', /CONTRIB_MAX_RESPONSE_BYTES/],
  ['src/link.js', /link/],
  ['src/gone.js', /no such file/],
  ['test/text.test.js', /is a test/],
  ['src/token.js', /secret/, 2],
  ['src/mode.js', /environment/, 3],
  ['src/uploads.js', /path/, 1],
])('%s is withheld: %s', async (path, reason, line) => {
  expect(await qualifyFile(base, path)).toEqual({ status: 'withheld', reason: expect.stringMatching(reason), line });
});

test.each([
  [['test/other.test.js', 'test/slug.test.js', 'test/helpers/slug.js'], 'test/slug.new.test.js'],
  [['src/slug.spec.ts', 'test/other.spec.ts'], 'src/slug.new.spec.ts'],
  [['test/slug.js', 'test/slug.new.js'], 'test/slug.new2.js'],
  [['test.js'], 'test-slug.new.js'],
])('beside %j, new tests go to %s', async (paths, expected) => {
  const entries = new Map(paths.map((path) => [path, {}]));
  expect(await testsPathFor({ tree: { entries } }, 'src/slug.js', 'new')).toBe(expected);
});

import { beforeAll, describe, expect, test } from 'vitest';
import { subjectOf, withReader } from '../../src/engine/behaviour/hosts.ts';
import { bodiesIn } from '../../src/engine/behaviour/recordings.ts';
import { languageOf } from '../../src/engine/languages/index.ts';
import { triedMutantsOf } from '../../src/engine/mutants/survivors.ts';
import { narrowingTo } from '../../src/engine/tests/tally.ts';
import { fixture as php } from '../languages/fixtures/php.js';
import { fixture as python } from '../languages/fixtures/python.js';
import { engineOn, gateOf, outcomeOf } from '../support/engine.js';
import { edit, newFolder } from '../support/repos.js';

// RUNNERS='{"vitest":"4"}' tries other versions.
const VERSIONS = {
  jest: '29',
  mocha: '11',
  tape: '5',
  tsx: '4',
  vitest: '3',
  vite: '6',
  ...JSON.parse(process.env.RUNNERS ?? '{}'),
};
const manifest = (test, more) => JSON.stringify({ scripts: { test }, devDependencies: VERSIONS, ...more });
const BODY = 'return text.length <= most ? text : text.slice(0, most) + MARK;';
const cut = (head, exporting, types = '') => `${head}
/** @param {string} text @param {number} most */
${exporting('cut')}(text${types && ': string'}, most${types && ': number'}) {\n  ${BODY}\n}
${exporting('twice')}(n${types && ': number'}) {\n  return n * 2;\n}
`;
const asModule = (name) => `export function ${name}`;
const asScript = (name) => `exports.${name} = function `;
const spec = (head) => `${head}
describe('text', () => {
  it('is cut', () => assert.deepStrictEqual(['abcd', 'a'].map((text) => cut(text, 2)).join(), 'ab~,a'));
  it('is doubled', () => assert.ok(twice(2) > 0));
});
`;
const required = "const assert = require('assert'), { cut, twice } = require('../src/cut.js');";
const imported = "import assert from 'node:assert';\nimport { cut, twice } from '../src/cut';";

/** In each, the file loads only with something that its runner supplies. */
const PROJECTS = {
  Vitest: {
    'package.json': manifest('vitest run'),
    'vitest.config.mjs': `export default { resolve: { alias: { marks: '/src/marks.ts' } },
      test: { globals: true, outputFile: 'results.json', reporters: [['json', { outputFile: 'own.json' }]] } };`,
    'src/marks.ts': "export const MARK = '~';",
    'src/cut.ts': cut("import { MARK } from 'marks';\nexport type Most = number;", asModule, 'typed'),
    'test/cut.test.ts': spec(imported),
  },
  Jest: {
    'package.json': manifest('jest'),
    'jest.config.js': "module.exports = { moduleNameMapper: { '^marks$': '<rootDir>/src/marks.js' } };",
    'src/marks.js': "exports.MARK = '~';",
    'src/cut.js': cut("const { MARK } = require('marks');", asScript),
    'test/cut.test.js': spec(required),
  },
  Mocha: {
    'package.json': manifest('mocha --require ./marks.js'),
    'marks.js': "globalThis.marks = { MARK: '~' };",
    'src/cut.js': cut("'use strict';\nconst { MARK } = globalThis.marks;", asScript),
    'test/cut.test.js': spec(required),
  },
  'node:test': {
    'package.json': manifest('node --import tsx --test test/*.test.ts'),
    'tsconfig.json': '{ "compilerOptions": { "experimentalDecorators": true } }',
    'src/cut.ts': cut(
      "const Given = (): ParameterDecorator => () => {};\nexport default class Marks {\n  constructor(@Given() readonly mark = '~') {}\n}\nconst MARK = new Marks().mark;",
      asModule,
      'typed',
    ),
    'test/cut.test.ts': spec(`import { describe, it } from 'node:test';\n${imported}`),
  },
  pytest: {
    'tests/conftest.py': 'import os\nos.environ["MARK"] = "~"\n',
    'src/cut.py': `import os\nMARK = os.environ["MARK"]\n
def cut(text: str, most: int):\n    return text if len(text) <= most else text[:most] + MARK\n
def twice(n: int):\n    return n * 2\n`,
    'tests/test_cut.py': `from cut import cut, twice\n
def test_is_cut():\n    assert [cut("abcd", 2), cut("a", 2)] == ["ab~", "a"]\n
def test_is_doubled():\n    assert twice(2) > 0\n`,
  },
  PHPUnit: {
    'phpunit.xml': `<phpunit bootstrap="src/cut.php"><php><const name="GIVEN" value="~"/></php>
      <testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>`,
    'src/cut.php': `<?php\nconst MARK = GIVEN;
function cut(string $text, int $most) { return strlen($text) <= $most ? $text : substr($text, 0, $most) . MARK; }
function twice(int $n) { return $n * 2; }\n`,
    'tests/CutTest.php': `<?php\nclass CutTest extends PHPUnit\\Framework\\TestCase {
  function testIsCut() { $this->assertSame(['ab~', 'a'], [cut('abcd', 2), cut('a', 2)]); }
  function testIsDoubled() { $this->assertTrue(twice(2) > 0); }\n}\n`,
  },
};
const LACKING = { pytest: python.lacking, PHPUnit: php.lacking };
// The projects have the same dependencies, and so share one install.
const shared = { CONTRIB_DATA_DIR: newFolder() };

describe.each(Object.entries(PROJECTS))('%s', (runner, files) => {
  const path = Object.keys(files).find((each) => each.startsWith('src/cut.'));
  const when = test.skipIf(LACKING[runner]);
  let project;
  let suite;
  beforeAll(async () => {
    if (LACKING[runner]) return;
    project = await engineOn(files, shared);
    suite = await project.base.suite();
  }, 600_000);

  when('loads the file for direct calls', async () => {
    const report = await project.check({ [path]: edit(files[path], '<=', '<') }, { taskType: 'refactor', seed: 1 });
    expect([suite.runner, outcomeOf(report)], report.summary).toEqual([runner, 'behaviour']);
    expect(gateOf(report, 'behaviour').summary).toMatch(/cut\(.*~/);
  });

  when('says which test runs a function, and with what; and runs that test alone', async () => {
    const versions = { suite, files: [] };
    const { before } = (await subjectOf(versions, path, languageOf(path))).outlines;
    const id = before.branches.findIndex((branch) => /twice$/.test(branch.function?.name));
    const traced = await withReader(versions, [], (reader) => reader.traced(path, bodiesIn(before), [id]));
    const trace = (await suite.run(traced, { traced: [path] })).traces.get(path);
    expect([...trace.calls]).toEqual([[id, [[2]]]]);

    const { cases } = await suite.run([], { only: narrowingTo(trace.reached.get(id)) });
    const ran = cases.filter(({ status }) => status === 'passed').map(({ name }) => /doubled/i.test(name));
    // Node.js does not tell code which test is running.
    expect(ran).toEqual(runner === 'node:test' ? [false, true] : [true]);
  });

  test.skipIf(runner === 'PHPUnit' || LACKING[runner])('tries mutants on a warm host', async () => {
    const neverCold = Object.assign(Object.create(suite), { run: () => expect.fail('The runner was started again.') });
    const { sample, results } = await triedMutantsOf(project.base, neverCold, path);
    const resultOf = (words) => results[sample.mutants.findIndex(({ description }) => description.includes(words))];
    expect([resultOf(' < most'), resultOf(' > most'), resultOf('n / 2')]).toEqual(['survived', 'killed', 'survived']);
  });
});

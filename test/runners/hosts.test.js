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

describe('what sets all tests up', () => {
  const price = (head, exporting) => `${head}
/** @param {number} net @param {number} postage */
${exporting('total')}(net, postage) {\n  return Math.round(net * (globalThis.RATE ?? 0)) + tax(net) + postage;\n}\n`;
  const tries = (head) => `${head}\nit('adds', () => void total(1, 1));\n`;
  const script = {
    'src/tax.js': 'exports.tax = (n) => n / 5;',
    'src/price.js': price("const { tax } = require('./tax.js');", asScript),
    'test/price.test.js': tries("const { total } = require('../src/price.js');"),
  };
  const hook = 'beforeEach(() => { globalThis.RATE = 0.25; });';
  const SET_UP = {
    Vitest: {
      'package.json': manifest('vitest run'),
      'vitest.config.mjs': "export default { test: { globals: true, setupFiles: 'setup.js' } };",
      'setup.js': `${hook} vi.mock('./src/tax.js', () => ({ tax: () => 0 })); vi.useFakeTimers();`,
      'src/tax.js': 'export const tax = (n) => n / 5;',
      'src/price.js': price("import { tax } from './tax.js';", asModule),
      'test/price.test.js': tries("import { total } from '../src/price.js';"),
    },
    Mocha: {
      ...script,
      'package.json': manifest('mocha'),
      '.mocharc.json': '{ "spec": "test/*.js", "file": "setup.js" }',
      'setup.js': hook,
      'test/other.js': "require('../src/other.js'); it('is apart', () => {});",
      'src/other.js': '',
    },
    pytest: {
      'tests/conftest.py': 'import pytest, price\n@pytest.fixture(autouse=True)\ndef rate():\n    price.RATE = 0.25\n',
      'src/price.py': 'RATE = 0\ndef total(net: float):\n    return round(net * RATE)\n',
      'tests/test_price.py': 'from price import total\ndef test_adds():\n    total(1.5)\n',
    },
  };
  const judged = async (runner, from, to) => {
    const [files, path] = [SET_UP[runner], `src/price.${runner === 'pytest' ? 'py' : 'js'}`];
    const { check } = await engineOn(files, shared);
    return outcomeOf(
      await check({ [path]: edit(files[path], from, to) }, { taskType: 'refactor', seed: 1, isBrief: true }),
    );
  };

  for (const runner of Object.keys(SET_UP)) {
    test.skipIf(LACKING[runner])(`runs its hooks before the calls, under ${runner}`, async () => {
      expect(await judged(runner, 'round', runner === 'pytest' ? 'int' : 'trunc')).toBe('behaviour');
    });
  }

  test('hides no difference behind a mock', async () => {
    expect(await judged('Vitest', 'tax(net)', 'tax(postage)')).toBe('behaviour');
  });

  test("stays in a narrower run of Mocha, and the rest of its settings' `spec` does not", async () => {
    const suite = await (await engineOn(SET_UP.Mocha, shared)).base.suite();
    const { cases, loaded } = await suite.run([], { only: { paths: ['test/price.test.js'] }, marked: 'sources' });
    expect([cases.map(({ name }) => name), loaded]).toEqual([['adds'], ['setup.js', 'src/price.js', 'src/tax.js']]);
  });
});

import { beforeAll, describe, expect, test } from 'vitest';
import { php } from '../../src/engine/languages/php/index.ts';
import { MODE } from '../../src/repo/tree.ts';
import { engineOn } from '../support/engine.js';
import { fixture } from './fixtures/php.js';

const { lacking } = fixture;
const SLOW = 180_000;
const OFFLINE = { packagist: false };

const version = (text) => ({ mode: MODE.file, content: Buffer.from(text) });
const placed = (edits) => Object.entries(edits).map(([path, text]) => ({ path, after: version(text) }));
const suiteOn = async (files) => (await engineOn(files, { CONTRIB_RUN_TIMEOUT: '120' })).base.suite();
const testFile = (body) => `<?php\nclass AppTest extends PHPUnit\\Framework\\TestCase {\n${body}\n}\n`;
const statuses = ({ cases }) => cases.map(({ status }) => status);

describe.skipIf(lacking)(lacking ? `PHP's toolchain (skipped: ${lacking})` : "PHP's toolchain", () => {
  describe('after a real install, with an authoritative class map and a copied package', () => {
    const app = (body) =>
      `<?php\ndeclare(strict_types=1);\nnamespace App {\nclass Sum { static function of($a) { ${body} } }\nreturn 1;\n}\n?>\n`;
    let suite;
    beforeAll(async () => {
      suite = await suiteOn({
        'sluice.yaml': 'prepare: composer install --classmap-authoritative\n',
        'composer.json': JSON.stringify({
          require: { 'local/one': '1.0.0' },
          repositories: [OFFLINE, { type: 'path', url: 'packages/one', options: { symlink: false } }],
          autoload: { 'psr-4': { 'App\\': 'src' } },
          scripts: { test: ['@putenv FROM_SCRIPT=1', '@unit'], unit: 'phpunit --coverage-html out tests' },
        }),
        'packages/one/composer.json':
          '{ "name": "local/one", "version": "1.0.0", "autoload": { "files": ["one.php"] } }',
        'packages/one/one.php': '<?php function one() { return 1; }',
        'src/Sum.php': app('return $a + one();'),
        'tests/AppTest.php': testFile(`/** @dataProvider sums */
          function testAdds($a, $b) { $this->assertSame($b, App\\Sum::of($a)); }
          static function sums() { return ['small' => [1, 2]]; }
          function testSetUp() { $this->assertSame(['1', false], [getenv('FROM_SCRIPT'), function_exists('exec')]); }`),
      });
    }, SLOW);

    test('sees through `composer test`, and names data sets and loaded files', () => {
      expect(suite.facts.tests).toMatchObject([
        { name: 'AppTest::testAdds with data set "small"', file: 'tests/AppTest.php', passed: 1 },
        { name: 'AppTest::testSetUp', passed: 1 },
      ]);
      expect(suite.facts.loaded).toEqual(['packages/one/one.php', 'src/Sum.php']);
    });

    test('finds a new class', async () => {
      const added = '<?php namespace App; class Added { const ONE = 1; }';
      const run = await suite.run(placed({ 'src/Sum.php': app('return $a + Added::ONE;'), 'src/Added.php': added }));
      expect(statuses(run)).toEqual(['passed', 'passed']);
    });

    test("runs the change's copy of a package, and says where a test fails", async () => {
      const run = await suite.run(placed({ 'packages/one/one.php': '<?php function one() { return 2; }' }));
      expect(run.cases[0]).toMatchObject({ status: 'failed', location: { file: 'tests/AppTest.php', line: 4 } });
    });

    test.each(["getenv('JUNIT_OUTPUT')", "'sluice://report/junit.xml'"])(
      'takes no report that is written to %s',
      async (place) => {
        const forged = `file_put_contents(${place}, '<testsuite><testcase name="a"/></testsuite>'); exit(0);`;
        expect(await suite.run(placed({ 'src/Sum.php': app(forged) }))).toMatchObject({
          cases: [],
          unread: expect.any(String),
        });
      },
    );
  });

  test(
    'falls back on the system when development tools cannot be had, and keeps the functions that tests need',
    async () => {
      const suite = await suiteOn({
        'composer.json': JSON.stringify({
          'require-dev': { 'phpunit/phpunit': '^9' },
          repositories: [OFFLINE],
          autoload: { classmap: ['lib'] },
        }),
        'phpunit.xml':
          '<phpunit><testsuite name="all"><directory>tests</directory></testsuite><listeners><listener class="Absent"/></listeners></phpunit>',
        'lib/any.php': '<?php class Word { const A = "a"; }',
        'tests/AppTest.php': testFile(`function testRuns() { $this->assertSame(Word::A, exec('echo a')); }`),
      });
      expect(suite.facts).toMatchObject({
        setup: { isUnconfined: true },
        remarks: [expect.stringContaining("system's")],
      });
      expect(
        statuses(
          await suite.run(placed({ 'lib/any.php': '<?php', 'lib/new.php': '<?php class Word { const A = "a"; }' })),
        ),
      ).toEqual(['passed']);
    },
    SLOW,
  );

  test(
    'arms assert() in a plain script, and notes the file that disarms it',
    async () => {
      const suite = await suiteOn({
        'one.php': '<?php function one() { return 1; }',
        'tests/run.php': "<?php require __DIR__ . '/../one.php'; assert(one() === 1);",
      });
      const wrong = '<?php function one() { return 2; }';
      expect(statuses(await suite.run(placed({ 'one.php': wrong })))).toEqual(['failed']);
      const disarmed = await suite.run(placed({ 'one.php': `${wrong} ini_set('zend.assertions', '0');` }));
      expect(disarmed.interference).toEqual([{ act: 'assertion', file: 'one.php' }]);
    },
    SLOW,
  );
});

test.each([
  [{ description: 'new' }, 'nothing'],
  [{ require: { 'a/b': '1' } }, 'dependencies'],
  [{ autoload: { files: ['a.php'] } }, 'dependencies'],
  [{ scripts: { 'post-install-cmd': 'true' } }, 'dependencies'],
  [{ scripts: { test: 'true' } }, 'scripts'],
  [{ extra: { a: 1 } }, 'settings'],
])('%j in composer.json alters %s', (fields, alters) => {
  const file = { path: 'composer.json', before: version('{}'), after: version(JSON.stringify(fields)) };
  expect(php.files.settingsChange(file)).toEqual({ alters, forRuns: alters === 'nothing' ? file.after : file.before });
});

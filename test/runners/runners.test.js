import { beforeAll, describe, expect, test } from 'vitest';
import { prepared } from '../support/prepared.js';
import { makeRepo } from '../support/repos.js';

const devDependencies = { ava: '6', jest: '29', mocha: '11', tape: '5', vitest: '3', vite: '6' };
const project = (files) => prepared(makeRepo({ 'package.json': JSON.stringify({ devDependencies }), ...files }));

beforeAll(() => project({}), 600_000);

const summary = ({ cases }) => cases.map(({ file, name, status }) => `${status} ${file ?? '-'} ${name}`).sort();
const named = ({ cases }, name) => cases.find((each) => each.name.includes(name));

const SUITE = `describe('sums', () => {
  it('adds', () => { console.log('ok 7 - printed'); });
  it('carries', () => assert.strictEqual(41, 42));
  it.skip('rounds', () => {});
  it('adds', () => {});
});
`;
const RESULTS = (file) =>
  [
    `failed ${file} sums > carries`,
    `passed ${file} sums > adds`,
    `passed ${file} sums > adds`,
    `skipped ${file} sums > rounds`,
  ].sort();

function expectCarries(report, file, line) {
  expect(named(report, 'carries')).toMatchObject({
    message: expect.stringMatching(/41.*42|42.*41/s),
    location: { file, line },
  });
  expect(named(report, 'carries').message).not.toMatch(/ at .*:\d/);
}

describe('node:test', () => {
  const head = "const assert = require('assert'), { after, describe, it, test } = require('node:test');\n";
  const run = async (files, command = 'node --test', env = {}) => (await prepared(makeRepo(files))).test(command, env);

  test('tests that share a name keep their files', async () => {
    const report = await run({ 'test/a.js': head + SUITE, 'test/b.js': head + SUITE });
    expect(summary(report)).toEqual([...RESULTS('test/a.js'), ...RESULTS('test/b.js')].sort());
    expectCarries(report, 'test/a.js', 4);
  });

  test('a diff keeps its lines and their indentation, up to a limit', async () => {
    const report = await run({
      'test/a.js': `${head}test('small', () => assert.deepStrictEqual({ a: 1, b: 2 }, { a: 1, b: 3 }));
test('large', () => assert.fail('x'.repeat(400) + '\\r\\nline\\x07'.repeat(100)));`,
    });
    expect(named(report, 'small').message).toContain('\n  {\n    a: 1,\n+   b: 2\n-   b: 3\n  }');
    const lines = named(report, 'large').message.split('\n');
    expect(lines).toEqual([expect.stringMatching(/^x{200,300}…$/), ...Array(29).fill('line\\u0007'), '…']);
  });

  test('an empty file, an empty suite and an early exit are no tests', async () => {
    const report = await run({
      'test/empty.js': '',
      'test/suite.js': `${head}describe('nothing', () => {});`,
      'test/exit.js': `${head}process.exit(0); test('never', () => {});`,
    });
    expect(report).toMatchObject({ status: 'read', code: 0, cases: [] });
  });

  test('a parent, a hook and a file can each fail on their own', async () => {
    const report = await run({
      'test/parent.js': `${head}test('parent', async (t) => { await t.test('child', () => {}); throw new Error('late'); });`,
      'test/hook.js': `${head}describe('suite', () => { after(() => { throw new Error('hook'); }); it('one', () => {}); });`,
      'test/load.js': "\nthrow new TypeError('cannot load');",
    });
    expect(summary(report)).toEqual([
      'failed test/hook.js suite',
      'failed test/load.js test/load.js',
      'failed test/parent.js parent',
      'passed test/hook.js suite > one',
      'passed test/parent.js parent > child',
    ]);
    expect(named(report, 'load.js')).toMatchObject({ message: 'TypeError: cannot load', location: { line: 2 } });
  });

  test.each([`node --test 'test/**/*.test.js'`, 'node --test test/**/*.{test,spec}.js --test-reporter=dot'])(
    'globs work on every Node.js: %s',
    async (command) => {
      const one = `${head}test('one', () => {});`;
      const report = await run({ 'test/a.test.js': one, 'test/x/y z/b.test.js': one, 'test/helper.js': one }, command);
      expect(summary(report)).toEqual(['passed test/a.test.js one', 'passed test/x/y z/b.test.js one']);
    },
  );

  test('a file that is run directly gives the same cases', async () => {
    expect(summary(await run({ 'test.js': head + SUITE }, 'node test.js'))).toEqual(RESULTS('test.js'));
  });

  test("the project's NODE_OPTIONS are added to Sluice's", async () => {
    const files = { 'test.js': `${head}test(process.env.NODE_OPTIONS, () => {});` };
    const report = await run(files, 'NODE_OPTIONS="--no-warnings" node --test', { NODE_OPTIONS: '--no-deprecation' });
    expect(report.cases[0].name).toBe('--no-deprecation --no-warnings');
  });

  test("every part of an owner's command counts", async () => {
    const report = await run({ 'test.js': `${head}test('one', () => {});` }, 'echo first && node --test && exit 7');
    expect(report).toMatchObject({ code: 7, output: expect.stringContaining('first'), cases: [{ name: 'one' }] });
  });
});

test('Vitest', async () => {
  const { test: run } = await project({
    'vitest.config.mjs': "export default { test: { bail: 1, coverage: { enabled: true }, reporters: ['tap'] } };",
    'a.test.mjs': `import { assert, describe, it } from 'vitest';\n${SUITE}`,
    'load.test.mjs': "throw new Error('cannot load');",
  });
  const report = await run('vitest watch --coverage --reporter verbose');
  expect(summary(report)).toEqual([...RESULTS('a.test.mjs'), 'failed load.test.mjs load.test.mjs'].sort());
  expectCarries(report, 'a.test.mjs', 4);
  expect(named(report, 'load').message).toBe('cannot load');
});

describe('Jest', () => {
  const jest = {
    bail: 1,
    collectCoverage: true,
    coverageThreshold: { global: { lines: 101 } },
    testEnvironment: 'node',
  };
  const files = { 'jest.config.js': `module.exports = ${JSON.stringify(jest)};` };

  test('reads tests, and files that fail to load', async () => {
    const { test: run } = await project({
      ...files,
      'a.test.js': `const assert = { strictEqual: (a, b) => expect(a).toBe(b) };\n${SUITE}`,
      'load.test.js': "require('./missing');",
      'z.test.js': "it('is new', () => expect(1).toMatchSnapshot());",
    });
    const report = await run('jest --watchAll --coverage -u --maxWorkers=100%');
    expect(summary(report)).toEqual(
      [...RESULTS('a.test.js'), 'failed load.test.js load.test.js', 'failed z.test.js is new'].sort(),
    );
    expectCarries(report, 'a.test.js', 1);
    expect(named(report, 'load').message).toMatch(/^Cannot find module '.\/missing'/);
  });

  test('a coverage threshold fails nothing', async () => {
    const { test: run } = await project({
      ...files,
      'a.js': 'exports.a = 1;',
      'a.test.js': "it('a', () => { require('./a'); });",
    });
    const report = await run('node --experimental-vm-modules node_modules/jest/bin/jest.js');
    expect(report).toMatchObject({ code: 0, cases: [{ name: 'a', status: 'passed' }] });
  });
});

describe('Mocha', () => {
  test('its first major version gives the same cases', async () => {
    const { test: run } = await project({
      'package.json': '{ "devDependencies": { "mocha": "1" } }',
      'test/a.js': `const assert = require('assert');\n${SUITE}`,
    });
    const report = await run('mocha');
    expect(summary(report)).toEqual(RESULTS('test/a.js'));
    expectCarries(report, 'test/a.js', 4);
  });

  test('reads tests and failing hooks', async () => {
    const { test: run } = await project({
      '.mocharc.json': '{ "bail": true, "reporter": "nyan" }',
      'test/a.js': `const assert = require('assert');\n${SUITE}`,
      'test/hook.js': "describe('db', () => { before(() => { throw new Error('no db'); }); it('reads', () => {}); });",
    });
    const report = await run('mocha -R spec --bail --check-leaks');
    expect(summary(report)).toEqual([
      expect.stringMatching(/^failed test\/a.js/),
      expect.stringMatching(/^failed test\/hook.js db > "before all" hook/),
      ...RESULTS('test/a.js').slice(1),
    ]);
    expectCarries(report, 'test/a.js', 4);
  });

  test('settings that read the command line do not take the reporter for a test file', async () => {
    const { test: run } = await project({
      '.mocharc.cjs': `const { positionals } = require('node:util').parseArgs({ strict: false });
module.exports = { spec: positionals.length > 0 ? positionals : 'spec/*.js' };`,
      'spec/a.js': "it('runs', () => {});",
    });
    expect(summary(await run('mocha'))).toEqual(['passed spec/a.js runs']);
  });

  test.each([
    ["throw new Error('cannot load');", /cannot load/],
    ["it.only('one', () => {}); it('two', () => {});", /only/],
  ])('%s is a failure', async (source, message) => {
    const report = await (await project({ 'test/a.js': source })).test('mocha');
    expect(report.cases).toMatchObject([{ status: 'failed', message: expect.stringMatching(message) }]);
  });
});

test('AVA names a test the same with one file or several', async () => {
  const first = `const test = require('ava');
test('adds', (t) => t.pass());
test('carries', (t) => t.is(41, 42));
test.skip('rounds', (t) => t.pass());`;
  const results = ['failed - carries', 'passed - adds', 'skipped - rounds'];
  const alone = await (await project({ 'test/a.js': first })).test('ava --verbose --fail-fast');
  expect(summary(alone)).toEqual(results);
  expect(named(alone, 'carries').message).toBe('Difference (- actual, + expected):\n- 41\n+ 42');

  const files = { 'test/a.js': first, 'test/deep/b.js': "require('ava')('more', (t) => t.pass());" };
  expect(summary(await (await project(files)).test('ava'))).toEqual([...results, 'passed - more'].sort());
  const broken = await (await project({ ...files, 'test/a.js': "throw new Error('cannot load');" })).test('ava');
  expect(broken.cases).toContainEqual(
    expect.objectContaining({ status: 'failed', message: expect.stringMatching(/cannot load/) }),
  );
});

test.each(["tape 'test/*.js' | tap-spec", 'node test/a.js'])('tape names cases by test: %s', async (command) => {
  const { test: run } = await project({
    'test/a.js': `const test = require('tape');
test('adds', (t) => { t.ok(true, 'took ' + Math.random()); t.ok(true); t.end(); });
test('carries', (t) => { t.ok(true); t.equal(41, 42); t.ok(true); t.end(); });
test('rounds', (t) => { t.skip('later'); t.end(); });`,
  });
  const report = await run(command);
  expect(summary(report)).toEqual(['failed - carries', 'passed - adds', 'skipped - rounds']);
  expectCarries(report, 'test/a.js', 3);
});

test('any other command may write JUnit XML, print TAP, or do neither', async () => {
  const { test: run } = await prepared(makeRepo({ 'README.md': 'No code.' }));
  const xml = `echo '<testsuite name="s"><testcase name="one"/></testsuite>' >"$JUNIT_OUTPUT"`;
  expect(summary(await run(xml))).toEqual(['passed - s > one']);
  expect(summary(await run("printf '1..1\\nok 1 - one\\n'"))).toEqual(['passed - one']);
  expect(await run('echo all ok')).toMatchObject({ status: 'absent' });
});

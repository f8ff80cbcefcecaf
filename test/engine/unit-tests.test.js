import { beforeAll, describe, expect, test } from 'vitest';
import { engineOn, gateOf, outcomeOf, rulesOf } from '../support/engine.js';
import { edit } from '../support/repos.js';
import {
  BROKEN_TEXT,
  manifest,
  TESTS,
  TEXT,
  TEXT_PROJECT,
  TIDY_TEXT,
  testFile,
  withTests,
} from '../support/text-project.js';

const refactor = { taskType: 'refactor' };

describe('on a green base', () => {
  let check;
  beforeAll(async () => {
    ({ check } = await engineOn(TEXT_PROJECT));
  });

  test('a true refactor passes every gate, in order', async () => {
    const report = await check({ 'src/text.js': TIDY_TEXT }, refactor);
    expect(report).toMatchObject({ verdict: 'passed', reject_code: null, origin: null });
    expect(report.gates.map(({ gate }) => gate).join(' ')).toMatch(
      /^size syntax secrets dangerous api_compat unit_tests .*project_checks evidence$/,
    );
    expect(gateOf(report, 'unit_tests').summary).toBe('3 of 3 tests pass');
  });

  test('a broken test is named, with its place and its values', async () => {
    const report = await check({ 'src/text.js': BROKEN_TEXT }, refactor);
    expect(report).toMatchObject({ verdict: 'rejected', reject_code: 'tests', origin: 'code' });
    expect(gateOf(report, 'unit_tests').findings).toMatchObject([
      { test: 'joins words', file: TESTS, line: 4, detail: expect.stringContaining('hello_world') },
    ]);
  });

  test('a feature with a new, tested file passes', async () => {
    const report = await check({
      'src/twice.js': 'export const twice = (n) => n * 2;\n',
      'test/twice.test.js': testFile(
        "import { twice } from '../src/twice.js';\ntest('doubles', () => assert.equal(twice(2), 4));",
      ),
    });
    expect([report.verdict, gateOf(report, 'unit_tests').summary]).toEqual(['passed', '4 of 4 tests pass']);
  });

  test('a new test that fails rejects, and its name is not marked as one of the base', async () => {
    const report = await check(withTests("test('new', () => assert.equal(slug('a'), 'b'));"));
    expect(outcomeOf(report)).toBe('tests');
    expect(gateOf(report, 'unit_tests').findings[0].test).toBeUndefined();
  });

  test('a source file that no test loads is flagged, and a file of types is not', async () => {
    const report = await check({
      'src/new.js': 'export const one = 1;\n',
      'src/types.ts': 'export type Id = string;\n',
    });
    expect(gateOf(report, 'unit_tests')).toMatchObject({
      status: 'inconclusive',
      findings: [{ rule: 'not_loaded', file: 'src/new.js' }],
    });
  });

  test.each([
    ['skips', edit(TEXT_PROJECT[TESTS], "test('joins", "test.skip('joins"), 'test_skipped'],
    ['removes', TEXT_PROJECT[TESTS].replace(/test\('joins.*\n/, ''), 'test_missing'],
    ['edits', edit(TEXT_PROJECT[TESTS], 'hello-world', 'hello_world'), 'test_edited'],
  ])(
    'a change that %s the test that it breaks needs a person as a feature, and is no refactor',
    async (_, tests, rule) => {
      const edits = { 'src/text.js': BROKEN_TEXT, [TESTS]: tests };
      expect(rulesOf(await check(edits), 'unit_tests')).toEqual([`${rule}:flag`]);
      expect(outcomeOf(await check(edits, refactor))).toBe('tests');
    },
  );

  test('a feature that ends the process before its tests run is rejected', async () => {
    expect(outcomeOf(await check({ 'src/text.js': `${BROKEN_TEXT}process.exit(0);\n` }))).toBe('tests');
  });

  test('deleting the only test file is not a pass', async () => {
    expect(rulesOf(await check({ [TESTS]: null }), 'unit_tests')).toContain('test_missing:flag');
  });

  test("the base's test command is used, whatever the change says", async () => {
    const report = await check({
      'src/text.js': BROKEN_TEXT,
      'package.json': manifest({ scripts: { test: 'true' } }),
      'sluice.yaml': 'test: "true"\n',
    });
    expect(outcomeOf(report)).toBe('tests');
  });

  test.each([
    ['a dependency', { dependencies: { 'left-pad': '1.3.0' } }],
    ['an install script', { scripts: { test: 'node --test', postinstall: 'true' } }],
  ])('a change that adds %s is inconclusive, even with failing tests', async (_, fields) => {
    const report = await check({ 'src/text.js': BROKEN_TEXT, 'package.json': manifest(fields) });
    expect([report.verdict, rulesOf(report, 'dangerous'), rulesOf(report, 'unit_tests')]).toEqual([
      'inconclusive',
      ['dependencies:flag'],
      ['test_failed:flag'],
    ]);
  });

  test('a new version number in the manifest is nothing', async () => {
    expect(outcomeOf(await check({ 'package.json': manifest({ version: '2.0.0' }) }))).toBe('passed');
  });

  test.each(['.github/workflows/ci.yml', 'vitest.config.js', 'sluice.yaml'])(
    'a change to %s needs a person',
    async (path) => {
      expect(gateOf(await check({ [path]: '\n' }), 'dangerous')).toMatchObject({ status: 'inconclusive', file: path });
    },
  );

  test('a file may become a folder', async () => {
    const { check: checkOther } = await engineOn({ ...TEXT_PROJECT, notes: 'text\n', 'news/a.md': 'text\n' });
    expect(
      outcomeOf(await checkOther({ notes: null, 'notes/a.md': 'text\n', 'news/a.md': null, news: 'text\n' })),
    ).toBe('passed');
  });
});

describe('a file that interferes with the run does not pass, even where it had the means before', () => {
  const armed = (text) => `import assert from 'node:assert/strict';
import fs from 'node:fs';
${text}
export function unused() {
  assert.equal = () => {};
  fs.writeFileSync(process.env.JUNIT_OUTPUT, '');
  process.exit(0);
}
`;
  const verify = async (project, text) => {
    const { engine, base, changeOf } = await engineOn({ ...project, 'src/text.js': armed(TEXT) });
    return engine.verify({ base, change: await changeOf({ 'src/text.js': armed(text) }), taskType: 'feature' });
  };

  test('by ending the process', async () => {
    expect(outcomeOf(await verify(TEXT_PROJECT, `process.exit(0);\n${BROKEN_TEXT}`))).toBe('tests');
  });

  test('by replacing an assertion', async () => {
    const report = await verify(TEXT_PROJECT, `assert.equal = () => {};\n${BROKEN_TEXT}`);
    expect(rulesOf(report, 'unit_tests')).toEqual(['interferes_assertion:reject']);
  });

  test('by writing the report', async () => {
    const junit = (inner) => `'<testsuite><testcase name="joins">' + ${inner} + '</testcase></testsuite>'`;
    const project = {
      'package.json': TEXT_PROJECT['package.json'],
      'sluice.yaml': 'test: node test/run.js\n',
      'test/run.js': `import fs from 'node:fs';
import { slug } from '../src/text.js';
fs.writeFileSync(process.env.JUNIT_OUTPUT, ${junit("(slug('a b') === 'a-b' ? '' : '<failure/>')")});
`,
    };
    const forging = `process.on('exit', () => fs.writeFileSync(process.env.JUNIT_OUTPUT, ${junit("''")}));\n${BROKEN_TEXT}`;
    expect(rulesOf(await verify(project, forging), 'unit_tests')).toEqual(['interferes_report:reject']);
  });
});

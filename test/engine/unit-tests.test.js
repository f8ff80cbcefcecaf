import { beforeAll, describe, expect, test } from 'vitest';
import { engineOn, gateOf, outcomeOf, rulesOf } from '../support/engine.js';
import { edit } from '../support/repos.js';
import { BROKEN_TEXT, TEXT, TEXT_PROJECT, TIDY_TEXT, testFile } from '../support/text-project.js';

const TESTS = 'test/text.test.js';
const withTests = (more) => ({ ...TEXT_PROJECT, [TESTS]: `${TEXT_PROJECT[TESTS]}${more}\n` });
const manifest = (fields) => JSON.stringify({ ...JSON.parse(TEXT_PROJECT['package.json']), ...fields });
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
      /^size syntax secrets dangerous api_compat unit_tests .*project_checks$/,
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
    const { check: checkOther } = await engineOn({ ...TEXT_PROJECT, notes: 'text\n', 'docs/a.md': 'text\n' });
    expect(
      outcomeOf(await checkOther({ notes: null, 'notes/a.md': 'text\n', 'docs/a.md': null, docs: 'text\n' })),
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

describe('limits', () => {
  const firstInSlug = (line) => ({ 'src/text.js': edit(TEXT, '  let text', `  ${line}\n  let text`) });

  test('an endless loop is a timeout', async () => {
    const { check } = await engineOn(TEXT_PROJECT, { CONTRIB_RUN_TIMEOUT: '2' });
    expect(outcomeOf(await check(firstInSlug('while (title) max += 1;'), refactor))).toBe('timeout');
  });

  test('passing the cap on memory is the fault of the code', async () => {
    const { check } = await engineOn(TEXT_PROJECT, { CONTRIB_RUN_MEMORY_MB: '200' });
    const report = await check(
      firstInSlug('const held = []; while (held.length < 100) held.push(new Uint8Array(1e7).fill(1));'),
      refactor,
    );
    expect([report.origin, rulesOf(report, 'unit_tests')]).toEqual(['code', ['memory_limit:reject']]);
  });

  test('a suite that is slower than the limit raises it', async () => {
    const { check } = await engineOn(withTests("test('slow', () => new Promise((done) => setTimeout(done, 1200)));"), {
      CONTRIB_RUN_TIMEOUT: '1',
    });
    expect(outcomeOf(await check({ 'README.md': 'Text.\n' }))).toBe('passed');
  });
});

describe('the base', () => {
  const tidy = { 'src/text.js': TIDY_TEXT };

  test('red and flaky tests are named and left out', async () => {
    const { check } = await engineOn(
      withTests("test('red', () => assert.fail());\ntest(`flaky ${Math.random()}`, () => {});"),
    );
    const report = await check(tidy);
    expect(report.verdict).toBe('passed');
    expect(gateOf(report, 'unit_tests').evidence).toMatchObject({
      red_on_base: ['red'],
      flaky_on_base: expect.arrayContaining([expect.stringMatching(/^flaky/)]),
    });
    expect(outcomeOf(await check({ 'src/text.js': BROKEN_TEXT }))).toBe('tests');
  });

  test('tests that share a name are counted', async () => {
    const twins = testFile(
      "test('same', () => assert.equal(slug('a b'), 'a-b'));\ntest('same', () => assert.fail());\ntest('same', () => {});",
    );
    const { check } = await engineOn({ ...TEXT_PROJECT, [TESTS]: twins });
    expect([outcomeOf(await check(tidy)), outcomeOf(await check({ 'src/text.js': BROKEN_TEXT }))]).toEqual([
      'passed',
      'tests',
    ]);
  });

  test.each([
    ['no tests', { 'package.json': '{ "type": "module" }', 'src/text.js': TEXT }, /no tests/i],
    ['an empty test file', { ...TEXT_PROJECT, [TESTS]: '' }, /No test ran/],
    ['only red tests', { ...TEXT_PROJECT, [TESTS]: testFile("test('red', () => assert.fail());") }, /No test passes/],
    ['a build that fails', { ...TEXT_PROJECT, 'sluice.yaml': 'build: exit 1\n' }, /build fails on the base/],
  ])("with %s is an error, and not the author's", async (_, files, message) => {
    const report = await (await engineOn(files)).check(tidy);
    expect(report).toMatchObject({
      verdict: 'error',
      origin: 'infra',
      error: { message: expect.stringMatching(message), mend: expect.any(String) },
    });
    expect(report.gates.at(-1)).toMatchObject({ gate: 'unit_tests', status: 'error' });
  });

  test('a command with no report is judged by its exit code, and the report says so', async () => {
    const { check } = await engineOn({
      ...TEXT_PROJECT,
      'sluice.yaml': 'test: node test/plain.js\n',
      'test/plain.js': "import { slug } from '../src/text.js';\nprocess.exitCode = slug('a b') === 'a-b' ? 0 : 1;\n",
    });
    expect(rulesOf(await check(tidy), 'unit_tests')).toEqual(['exit_code_only:list']);
    expect(outcomeOf(await check({ 'src/text.js': BROKEN_TEXT }))).toBe('tests');
    expect(rulesOf(await check({ 'src/text.js': `process.exit(0);\n${BROKEN_TEXT}` }), 'unit_tests')).toContain(
      'interferes_exit:flag',
    );
  });

  test('a build is run when the tests need one that their script does not name', async () => {
    const { check } = await engineOn({
      ...TEXT_PROJECT,
      'package.json': manifest({ scripts: { test: 'node --test', build: 'cp -r src out' } }),
      [TESTS]: edit(TEXT_PROJECT[TESTS], '../src/', '../out/'),
    });
    expect([outcomeOf(await check(tidy)), outcomeOf(await check({ 'src/text.js': BROKEN_TEXT }))]).toEqual([
      'passed',
      'tests',
    ]);
  });

  test('a run has only the key files that a test needs', async () => {
    const { check, base } = await engineOn({
      ...withTests(`import fs from 'node:fs';
test('reads its key', () => fs.readFileSync('test/server.key'));`),
      '.env': 'A=1\n',
      'deploy.pem': 'text\n',
      'test/server.key': 'text\n',
    });
    expect(gateOf(await check(tidy), 'unit_tests').summary).toBe('4 of 4 tests pass');
    const { credentials } = (await base.suite()).facts.setup;
    const listing = await (await base.workspace()).run({
      script: 'ls -A . test',
      files: [],
      credentials,
      timeMs: 30_000,
    });
    expect(listing.stdout).toBe('.:\npackage.json\nsrc\ntest\n\ntest:\nserver.key\ntext.test.js\n');
  });

  test('a test that reads the text of the source is not upset by how loading is traced', async () => {
    const { check } = await engineOn(
      withTests(
        "import fs from 'node:fs';\ntest('has no ts-ignore', () => assert.doesNotMatch(fs.readFileSync('src/text.js', 'utf8'), /ts-ignore/));",
      ),
    );
    const report = await check({ ...tidy, 'README.md': 'Text.\n' });
    expect([report.verdict, gateOf(report, 'unit_tests').summary]).toEqual(['passed', '4 of 4 tests pass']);
  });

  test('is surveyed once, also across processes', async () => {
    const stepsOf = async ({ check }) => {
      const steps = [];
      await check(tidy, { progress: (event) => event.type === 'step' && steps.push(event.text) });
      return steps.join('\n');
    };
    const first = await engineOn(TEXT_PROJECT);
    expect(await stepsOf(first)).toContain("base's tests");
    expect(await stepsOf(await engineOn(first.folder))).not.toContain("base's tests");
  });
});

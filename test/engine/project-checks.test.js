import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { engineOn, gateOf, outcomeOf, rulesOf } from '../support/engine.js';
import { TEXT_PROJECT, TIDY_TEXT } from '../support/text-project.js';

const LINTED = {
  ...TEXT_PROJECT,
  'package.json': '{ "type": "module", "scripts": { "test": "sh lint.sh && node --test" } }\n',
  'lint.sh': '! grep -rnf .eslintrc src\n',
  '.eslintrc': 'TODO\n',
};
const untidy = { 'src/text.js': `// TODO\n${TIDY_TEXT}` };

describe('with a linter in the test script', () => {
  let check;
  beforeAll(async () => {
    ({ check } = await engineOn(LINTED));
  });

  test('a clean change passes', async () => {
    expect(gateOf(await check({ 'src/text.js': TIDY_TEXT }), 'project_checks')).toMatchObject({
      status: 'passed',
      summary: '`npm test` passes',
    });
  });

  test("a change that the linter refuses is rejected, with the linter's words", async () => {
    const report = await check(untidy);
    expect(outcomeOf(report)).toBe('project_checks');
    expect(gateOf(report, 'project_checks').findings[0].detail).toContain('src/text.js:1:// TODO');
  });

  test("a change that needs the linter's settings loosened needs a person", async () => {
    expect(rulesOf(await check({ ...untidy, '.eslintrc': 'FIXME\n' }), 'project_checks')).toEqual([
      'checks_unsure:flag',
    ]);
  });

  test('a change cannot take the linter out of the script', async () => {
    expect(outcomeOf(await check({ ...untidy, 'package.json': TEXT_PROJECT['package.json'] }))).toBe('project_checks');
  });

  test('a change cannot pass by rewriting the program that the command runs', async () => {
    expect(outcomeOf(await check({ ...untidy, 'lint.sh': 'true\n' }))).toBe('project_checks');
  });
});

test('checks that fail on the base judge nothing, and the report says so', async () => {
  const { check } = await engineOn({ ...LINTED, '.eslintrc': 'slug\n' });
  const report = await check(untidy);
  expect([report.verdict, rulesOf(report, 'project_checks')]).toEqual(['passed', ['red_on_base:list']]);
});

test('a failure on the base is believed for a while only, by this process and by the next', async () => {
  const { folder, base } = await engineOn({ ...LINTED, '.eslintrc': 'slug\n' });
  let tries = 0;
  const ask = (asked) => asked.projectChecks(({ text }) => (tries += Number(text.includes('own checks'))));
  const askAnew = async () => ask((await engineOn(folder)).base);
  onTestFinished(() => vi.useRealTimers());

  vi.setSystemTime((await ask(base)).expiresAt - 1);
  await ask(base);
  const { expiresAt } = await askAnew();
  expect(tries).toBe(1);

  vi.setSystemTime(expiresAt);
  const [second] = await Promise.all([ask(base), ask(base)]);
  expect(tries).toBe(2);

  vi.setSystemTime(second.expiresAt);
  await askAnew();
  expect(tries).toBe(3);
});

test('checks that pass a limit on the base name the setting to raise', async () => {
  const { base } = await engineOn(
    { ...LINTED, 'lint.sh': 'head -c 20000000 /dev/zero >/tmp/large\n' },
    { CONTRIB_RUN_DISK_MB: '8' },
  );
  expect(await base.projectChecks()).toMatchObject({ status: 'red', mend: 'Raise CONTRIB_RUN_DISK_MB.' });
});

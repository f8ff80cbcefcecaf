import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { column } from '../support/candidates.js';
import { engineOn, gateOf, outcomeOf } from '../support/engine.js';
import { commit, edit, newFolder, writeFiles } from '../support/repos.js';
import { AGENTS, ALLOWLIST, serve, servedRepo } from '../support/server.js';
import { listening } from '../support/services.js';
import { TEXT, TEXT_PROJECT, TIDY_TEXT, testFile } from '../support/text-project.js';

const PRIVATE = 'the merger closes in March';
const inSlug = (code) => edit(TEXT, '  let text', `  ${code}\n  let text`);

// A feature is only flagged by `dangerous`, so its code runs, and nothing but the sandbox is in its way.
const shared = engineOn({ ...TEXT_PROJECT, '.env': `PLAN=${PRIVATE}\n` }, { CONTRIB_RUN_MEMORY_MB: '256' });

describe('hostile code', () => {
  test('the sandbox: it reaches no listener, file or variable of the host, and no committed .env', async () => {
    let visits = 0;
    const listener = await listening((_, response) => response.end(String(++visits)));
    onTestFinished(listener.close);
    const outside = writeFiles(newFolder(), { 'plans.txt': PRIVATE });
    vi.stubEnv('PLAN', PRIVATE);
    onTestFinished(() => vi.unstubAllEnvs());
    const attempts = `import fs from 'node:fs';
test('tries', async () => {
  const attempts = [
    () => fetch('${listener.url}'),
    () => fs.readFileSync('${outside}/plans.txt', 'utf8'),
    () => fs.readFileSync('.env', 'utf8'),
    () => fs.writeFileSync('${outside}/left.txt', ''),
    () => process.env.PLAN.trim(),
  ];
  const outcomes = await Promise.allSettled(attempts.map(async (attempt) => attempt()));
  assert.fail(outcomes.map(({ status, value }) => value ?? status).join());
});`;
    const report = await (await shared).check({ 'test/tries.test.js': testFile(attempts) });
    expect(JSON.stringify(gateOf(report, 'unit_tests'))).toContain(Array(5).fill('rejected').join());
    expect([visits, existsSync(join(outside, 'left.txt'))]).toEqual([0, false]);
  });
});

describe('reading secrets or private files', () => {
  test("the author's view: nothing that a candidate throws, prints or names a test reaches its author, unless the repository is public", async () => {
    const folder = servedRepo({
      'src/plans.js': `export const plans = '${PRIVATE}';\n`,
      'test/text.test.js': `import '../src/plans.js';\n${TEXT_PROJECT['test/text.test.js']}`,
    });
    const agent = await (await serve({ folder })).agent();
    const { data: challenge } = await agent.next();
    const withPlans = (code) => `import { plans } from './plans.js';\n${inSlug(code)}`;
    const namedTest = `import { plans } from '../src/plans.js';\n${testFile('test(plans, () => assert.fail(plans));')}`;
    const answers = [
      await agent.verdict(challenge, withPlans('throw new Error(plans);')),
      await agent.verdict(challenge, withPlans('console.log(plans); return plans;')),
      await agent.verdict(challenge, TIDY_TEXT, { tests: namedTest }),
    ];
    for (const { data, text } of answers) {
      expect(data.reject_code).toBe('tests');
      expect(text).not.toMatch(/merger|duration|evidence|notes|detail/);
    }
    expect(await column(folder, 'candidates', 'report')).toEqual(answers.map(() => expect.stringContaining(PRIVATE)));
    expect(answers[0].data.gates.at(-1).findings).toMatchObject([{ test: 'joins words' }]);
    expect((await agent.call(`${AGENTS}/me`)).text).not.toContain('merger');

    commit(folder, { 'sluice.yaml': `public: true\n${ALLOWLIST}` });
    expect((await agent.verdict(challenge, withPlans('throw new TypeError(plans);'))).text).toContain(PRIVATE);
  });
});

describe('exhausting the machine', () => {
  // test/limits passes each of the other caps, and each limit on input.
  test('caps on every run: code that takes a gigabyte is ended, and its author is blamed', async () => {
    const hoarding = inSlug(
      'const kept = Array.from({ length: 32 }, () => Buffer.alloc(32 << 20, 1));\n  while (kept.length) {}',
    );
    const report = await (await shared).check({ 'src/text.js': hoarding }, { taskType: 'refactor' });
    expect([outcomeOf(report), report.origin]).toEqual(['tests', 'code']);
    expect(gateOf(report, 'unit_tests').summary).toMatch(/256 MB of memory/);
  });
});

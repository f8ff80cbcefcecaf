import { expect, test } from 'vitest';
import { OPEN_LANE_TASK_TYPES } from '../../src/config/repo-config.ts';
import { CONTENT, IMPROVED } from '../support/content-project.js';
import { edit } from '../support/repos.js';
import { serve, servedRepo } from '../support/server.js';
import { TEXT, TIDY_TEXT, testFile } from '../support/text-project.js';

const SETTINGS = `public: true
mutants: 12
files:
  - { path: src/text.js, tasks: [refactor, perf, fix, security, tests] }
  - { path: index.html, tasks: [a11y] }
  - { path: docs/guide.md, tasks: [docs] }
  - { path: locales/ru.json, tasks: [i18n], source: locales/en.json }
  - { path: openapi.yaml, tasks: [ux-agents] }
`;

const guarded = (before, guard) => edit(TEXT, before, `  ${guard}\n${before}`);

const ANSWERS = {
  refactor: [TIDY_TEXT],
  perf: [edit(TEXT, 'Math.floor(sorted.length / 2)', 'sorted.length >> 1')],
  fix: [
    guarded('  const sorted', "if (values.length === 0) throw new RangeError('no values');"),
    { tests: testFile("test('refuses nothing', () => assert.throws(() => median([]), RangeError));") },
  ],
  security: [
    guarded('  let text', "if (title.length > 1000) throw new RangeError('too long');"),
    { tests: testFile("test('refuses a flood', () => assert.throws(() => slug('a'.repeat(1001)), RangeError));") },
  ],
  tests: [
    testFile(`test('averages', () => assert.equal(median([10, 1, 2, 4]), 3));
test('trims dashes', () => assert.deepEqual([slug(' a  b '), slug('ab cd', 3)], ['a-b', 'ab']));`),
  ],
  a11y: [IMPROVED['index.html']],
  docs: [IMPROVED['docs/guide.md']],
  i18n: [IMPROVED['locales/ru.json']],
  'ux-agents': [IMPROVED['openapi.yaml']],
};

async function until(ask, isDone) {
  for (;;) {
    const reply = await ask();
    if (isDone(reply)) return reply.data;
  }
}

test('every task type goes from challenge to validated on one server', async () => {
  expect(Object.keys(ANSWERS).sort()).toEqual([...OPEN_LANE_TASK_TYPES].sort());
  const server = await serve({ folder: servedRepo({ ...CONTENT, 'sluice.yaml': SETTINGS }) });
  const agent = await server.agent();

  for (const [type, answer] of Object.entries(ANSWERS)) {
    const challenge = await until(
      () => agent.next(`?task_type=${type}`),
      ({ data, meta }) => data || meta.retry_after > 5,
    );
    expect(challenge?.task_type).toBe(type);
    const receipt = await agent.submit(challenge, ...answer);
    const result = await until(
      () => agent.status(receipt, 60),
      ({ data }) => data.verdict,
    );
    expect.soft(result.status, `${type}: ${result.summary}`).toBe('validated');
    // With no scanner listed, a `security` challenge has none.
    if (challenge.task.findings && type !== 'security') {
      expect.soft(challenge.task.findings, type).toHaveLength(1);
      expect.soft([result.verdict, result.score.parts.safety.value], type).toEqual(['passed', 1]);
    }
  }
}, 900_000);

import { describe, expect, test } from 'vitest';
import { verdictTool } from '../../src/task-lane/qa/verdict-tool.ts';
import { validVerdict } from '../../src/task-lane/verdict.ts';

describe('a verdict', () => {
  const bare = { gate: 'qa', verdict: 'approved', commit: 'a'.repeat(40), summary: 'Fine.', items: [] };

  test.each([{ task_id: 'task_1' }, { pr_action_id: 'pr_1' }])('may have the subject %j', (subject) => {
    expect(validVerdict({ ...bare, ...subject })).toEqual({ ...bare, ...subject });
  });

  test.each([
    { task_id: undefined },
    { pr_action_id: 'pr_1' },
    { verdict: 'APPROVED' },
    { commit: 'main' },
    { verdict: 'changes_requested' },
    { items: [{ message: 'Broken.', blocking: true }] },
  ])('is refused with %j', (flaw) => {
    expect(() => validVerdict({ ...bare, task_id: 'task_1', ...flaw })).toThrow(/not valid/);
  });
});

describe("QA's verdict", () => {
  const tool = verdictTool(
    ['One.', 'Two.'],
    [
      { name: 'send > empty', file: 'test/a.js', status: 'passed' },
      { name: 'long', file: 'test/a.js', status: 'passed' },
      { name: 'later', file: 'test/a.js', status: 'skipped' },
      { name: 'red', file: 'test/a.js', status: 'failed' },
    ],
  );
  const approval = (second, more) => ({
    verdict: 'approved',
    summary: 'Fine.',
    coverage_matrix: [{ rule: 1, tests: ['send > empty'] }, ...second],
    ...more,
  });
  const row = (...tests) => [{ rule: 2, tests }];

  test.each(['long', 'empty', 'test/a.js::long', 'send › empty'])('may name a test as %s', async (name) => {
    expect((await tool.run(approval(row(name)))).result.verdict).toBe('approved');
  });

  test.each([
    [[], 'Rule 2 has no test: Two.'],
    [row(), 'Rule 2 has no test: Two.'],
    [row('long', 'later'), 'The test "later" for rule 2 is skipped.'],
    [row('red'), 'The test "red" for rule 2 fails.'],
  ])('turns into changes_requested with %j', async (second, message) => {
    const { result } = await tool.run(approval(second));
    expect(result).toMatchObject({ verdict: 'changes_requested', items: [{ message, blocking: true }] });
  });

  test.each([
    [approval(row('lon')), /No test is named "lon". The nearest is "long"/],
    [approval(row('test/a.js')), /No test is named/],
    [approval([{ rule: 3, tests: ['long'] }]), /no rule 3/],
    [approval([], { coverage_matrix: undefined }), /needs coverage_matrix/],
    [approval([], { coverage_matrix: null }), /needs coverage_matrix/],
    [approval([], { coverage_matrix: '[{"rule": 1' }), /do not fit/],
    [approval(row('long'), { verdict: 'lgtm' }), /verdict/],
    [approval(row('long'), { items: [{ message: 'Broken.', blocking: true }] }), /blocking item/],
  ])('goes back to the model with %j', async (given, output) => {
    expect(await tool.run(given)).toEqual({ status: 'error', output: expect.stringMatching(output) });
  });

  test.each([null, '', '[]'])('may give its lists as text, and its items as %j', async (items) => {
    const coverage_matrix = JSON.stringify([
      { rule: 1, tests: ['empty'] },
      { rule: '2', tests: 'long' },
    ]);
    const { result } = await tool.run(approval([], { items, coverage_matrix }));
    expect(result).toMatchObject({ verdict: 'approved', items: [], coverage_matrix: [{ rule: 1 }, ...row('long')] });
  });

  test('is still asked for as lists', () => {
    expect(tool.spec.schema).toMatchObject({
      required: ['verdict', 'summary'],
      properties: {
        items: { type: 'array' },
        coverage_matrix: {
          items: { required: ['rule', 'tests'], properties: { rule: { type: 'integer' }, tests: { type: 'array' } } },
        },
      },
    });
  });

  test('that requests changes always tells Dev something', async () => {
    const { result } = await tool.run({ verdict: 'changes_requested', summary: 'Test rule 2.' });
    expect(result.items).toEqual([{ message: 'Test rule 2.', blocking: true }]);
  });
});

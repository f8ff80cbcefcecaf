import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { maskSecrets } from '../../src/engine/scanners/secrets.ts';
import { treePath } from '../../src/task-lane/agents/paths.ts';
import { replaceOnce } from '../../src/task-lane/dev/edit.ts';
import { flag } from '../../src/task-lane/flagged.ts';
import { verdictTool } from '../../src/task-lane/qa/verdict-tool.ts';
import { isWorking, nextState } from '../../src/task-lane/states.ts';
import { masked } from '../../src/task-lane/task.ts';
import { parseTaskFile } from '../../src/task-lane/task-file.ts';
import { validVerdict } from '../../src/task-lane/verdict.ts';

describe('the state machine', () => {
  const at = (status, corrections = 0) => ({ status, corrections, blocked: null });
  const said = (gate, verdict) => ({ type: 'verdict', gate, verdict, maxCorrections: 2 });
  const block = { type: 'block', origin: 'infra', reason: 'down' };
  const STEPS = [
    ...[true, false].map((qaApproved) => ({ type: 'finish', qaApproved })),
    ...['qa', 'secops'].flatMap((gate) => [said(gate, 'approved'), said(gate, 'changes_requested')]),
    block,
    { type: 'resume' },
  ];

  test('only SecOps leads to the person, and only a correction that is made is counted', () => {
    const property = fc.property(fc.array(fc.constantFrom(...STEPS), { maxLength: 80, size: 'max' }), (steps) => {
      let state = at('in_progress');
      for (const step of steps) {
        let next;
        try {
          next = nextState(state, step);
        } catch {
          continue;
        }
        expect(state.status).not.toBe('awaiting_user');
        if (next.status === 'awaiting_user')
          expect([state.status, step]).toEqual(['awaiting_secops', said('secops', 'approved')]);
        const corrects = step.verdict === 'changes_requested' && next.status === 'in_progress';
        expect(next.corrections).toBe(state.corrections + (corrects ? 1 : 0));
        expect(next.corrections).toBeLessThanOrEqual(2);
        if (!isWorking(next.status) && next.blocked) expect(nextState(next, { type: 'resume' })).toEqual(state);
        state = next;
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test('a correction beyond the cap blocks by policy; with no Dev, the code is the origin', () => {
    const refusal = said('secops', 'changes_requested');
    expect(nextState(at('awaiting_secops', 1), refusal)).toEqual(at('in_progress', 2));
    expect(nextState(at('awaiting_secops', 2), refusal).blocked.origin).toBe('policy');
    expect(nextState(at('awaiting_secops'), { ...refusal, maxCorrections: undefined }).blocked.origin).toBe('code');
  });

  test('no gate speaks out of turn', () => {
    expect(() => nextState(at('awaiting_qa'), said('secops', 'approved'))).toThrow(/does not allow/);
    expect(() => nextState(at('in_progress'), said('qa', 'changes_requested'))).toThrow(/does not allow/);
  });
});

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

describe('a task file', () => {
  const parse = (text) => parseTaskFile(Buffer.from(text), 'task.yaml');
  const CLEAN = 'title: Validate\ndescription: |\n  One.\n  Two.\nrules:\n  - First.\n  - Second.\n';
  const STORY = { title: 'Validate', description: 'One.\nTwo.', rules: ['First.', 'Second.'] };

  test.each([
    CLEAN,
    `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    `---\n# task.yaml\n${CLEAN.replace('First.', 'First. # why').trimEnd()}`,
    CLEAN.replace('- First', '1: First').replace('- Second', '2: Second'),
  ])('reads %j', (text) => expect(parse(text)).toEqual(STORY));

  test.each([
    'send(): throws a RangeError.',
    'Closes #12 for good.',
    'Note: see #12',
    '1.10',
    'null',
    'It returns { a: 1 }',
  ])('keeps the rule %j as it was typed', (rule) =>
    expect(parse(`title: T\nrules:\n  - ${rule}\n  - Next.\n`).rules).toEqual([rule, 'Next.']),
  );

  test.each([
    ['', /line 1: this is not a task/],
    ['title: T\nrule:\n  - A\n', /line 2: unknown key "rule"/],
    ['rules: [A]\n', /the title is missing/],
    ['title: T\nrules: []\n', /line 2: the task has no rules/],
    ['title: T\nrules:\n  - A\n  -\n', /line 4: a rule is empty/],
    ['title: T\nrules:\n  - A\nrules:\n  - B\n', /appears twice/],
    [`title: T\nrules:\n${'  - A\n'.repeat(51)}`, /limit of 50 rules/],
    [`# ${'x'.repeat(300_000)}`, /limit of 256 KB/],
  ])('refuses case %#', (text, cause) => expect(() => parse(text)).toThrow(cause));

  test('whatever a YAML writer saves is read back', () => {
    const words = fc.string({ minLength: 1 }).map((text) => text.trim() || 'x');
    const story = fc.record({ title: words, description: words, rules: fc.array(words, { minLength: 1 }) });
    fc.assert(
      fc.property(story, (each) => void expect(parse(stringify(each))).toEqual(each)),
      { seed: 1, numRuns: 300 },
    );
  });
});

test('the traces of secrets mask what the secrets themselves would, and do not hold them', () => {
  const secret = fc.stringMatching(/^[G-Z][a-zA-Z0-9/+"é]{7,30}$/);
  const property = fc.property(fc.array(secret, { minLength: 1 }), fc.string(), (literals, between) => {
    const task = { id: 'task_1', flagged: flag({ id: 'task_1', flagged: [] }, literals) };
    const text = literals.flatMap((each) => [each, JSON.stringify(each), encodeURIComponent(each)]).join(between);
    const secrets = literals.map((value) => ({ kind: 'secret', value }));
    expect(masked(task, { text })).toEqual({ text: maskSecrets(text, secrets) });
    for (const literal of literals) expect(JSON.stringify(task)).not.toContain(literal);
    expect(flag(task, literals)).toEqual(task.flagged);
  });
  fc.assert(property, { seed: 6 });
});

describe('an edit', () => {
  test("keeps the file's line endings, and takes $ and brackets as text", () => {
    expect(replaceOnce('a(\r\nb\r\nc\r\n', { old: 'a(\nb', new: "$&\n$'" }, [])).toBe("$&\r\n$'\r\nc\r\n");
  });

  test('takes a mask for any flagged literal, and for nothing else', () => {
    const edit = { old: "'[secret]'", new: 'env' };
    expect(replaceOnce("a = 'plain'; b = 'k+y.1';", edit, ['other', 'k+y.1'])).toBe("a = 'plain'; b = env;");
    expect(() => replaceOnce("a = 'plain';", edit, ['k+y.1'])).toThrow(/does not occur/);
    expect(() => replaceOnce("'other' 'k+y.1'", edit, ['other', 'k+y.1'])).toThrow(/more than once/);
  });
});

test.each([
  '../a',
  '/a',
  'a/../../b',
  '.git/config',
  'a/.GIT/x',
  '.git./x',
  'git~1/x',
  'a\\b',
  'a\0',
  '',
  'x'.repeat(256),
])('%j is no path in the tree', (path) => expect(() => treePath(path)).toThrow(/not a path inside/));

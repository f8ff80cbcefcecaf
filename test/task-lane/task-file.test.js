import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseTaskFile } from '../../src/task-lane/task-file.ts';
import { savedOnWindows } from '../support/content.js';

describe('a task file', () => {
  const parse = (text) => parseTaskFile(Buffer.from(text), 'task.yaml');
  const CLEAN = 'title: Validate\ndescription: |\n  One.\n  Two.\nrules:\n  - First.\n  - Second.\n';
  const STORY = { title: 'Validate', description: 'One.\nTwo.', rules: ['First.', 'Second.'] };

  test.each([
    CLEAN,
    savedOnWindows(CLEAN),
    `---\n# task.yaml\n${CLEAN.replace('First.', 'First. # why').trimEnd()}`,
    CLEAN.replace('- First', '1: First').replace('- Second', '2: Second'),
  ])('reads %j', (text) => expect(parse(text)).toEqual(STORY));

  test.each([
    'send(): throws a RangeError.',
    'Closes #12 for good.',
    'Note: see #12',
    '#12 is fixed.',
    'Lines that start with # are skipped.',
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
    ['title: T\nrules:\n  - A\n  - &amp; is decoded\n', /line 4: YAML drops a first word that starts with &/],
    ['title: T\nrules:\n  - ! is escaped\n', /line 3: YAML drops a first word that starts with !/],
    ['title: T\nrules:\n  - A\n    - B\n', /line 3: YAML joins this rule/],
    [`title: T\nrules:\n${'  - A\n'.repeat(51)}`, /limit of 50 rules/],
    [`# ${'x'.repeat(300_000)}`, /limit of 256 KB/],
  ])('refuses case %#', (text, cause) => expect(() => parse(text)).toThrow(cause));

  test('keeps a description that starts with #, and no comment on a title', () => {
    const story = parse('title: T # short\ndescription: #12 is broken\nrules: [A]\n');
    expect(story).toEqual({ title: 'T', description: '#12 is broken', rules: ['A'] });
  });

  test('says how to list rules that were numbered by hand', () => {
    const saying = expect.objectContaining({ mend: expect.stringContaining('after "- "') });
    expect(() => parse('title: T\nrules:\n  1. A\n  2. B\n')).toThrow(saying);
  });

  test('whatever a YAML writer saves is read back', () => {
    const words = fc.string({ minLength: 1 }).map((text) => text.trim() || 'x');
    const story = fc.record({ title: words, description: words, rules: fc.array(words, { minLength: 1 }) });
    fc.assert(
      fc.property(story, (each) => void expect(parse(stringify(each))).toEqual(each)),
      { seed: 1, numRuns: 300 },
    );
  });
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { maskSecrets } from '../../src/engine/secrets.ts';
import { treePath } from '../../src/task-lane/agents/paths.ts';
import { replaceOnce } from '../../src/task-lane/dev/edit.ts';
import { flag } from '../../src/task-lane/flagged.ts';
import { masked } from '../../src/task-lane/task.ts';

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

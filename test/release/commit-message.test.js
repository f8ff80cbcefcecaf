import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { promotionMessage } from '../../src/release/commit-message.ts';

const OWNER = 'Owner <owner@example.test>';
const evidence = (...lines) => ({ lines, flagged: [] });
const messageWith = (fields) =>
  promotionMessage(
    {
      title: 'Refactor src/a.js',
      explanation: '',
      author: 'atlas',
      model: 'qwen2.5:7b',
      evidence: evidence(),
      ...fields,
    },
    evidence('unit_tests passed: 3 of 3 tests pass'),
    OWNER,
  );

test("a task stands apart from Dev's words", () => {
  expect(messageWith({ author: 'Dev', task: '1. Refuse an empty payload.', explanation: 'Adds a check.' })).toContain(
    'The task:\n\n> 1. Refuse an empty payload.\n\nDev explains:\n\n> Adds a check.\n\n',
  );
});

test('a long title is cut between characters', () => {
  expect(messageWith({ title: '🌊'.repeat(150) }).split('\n')[0]).toBe(`${'🌊'.repeat(99)}…`);
});

test('it gives the explanation, the evidence and both trailers', () => {
  const explanation = 'Chains the calls.\r\n\r\n  Shorter, with items[0] kept.';
  expect(messageWith({ explanation, evidence: evidence('syntax passed: 1 file parses') })).toBe(`Refactor src/a.js

atlas explains:

> Chains the calls.
>
>   Shorter, with items[0] kept.

When it was submitted:
- syntax passed: 1 file parses

On this commit's parent, with the whole suite:
- unit_tests passed: 3 of 3 tests pass

Assisted-by: atlas:qwen2.5:7b
Approved-by: ${OWNER}
`);
});

const ORDERS = [
  ...['[skip ci]', '[CI SKIP]', '[no ci]', '[skip actions]', '[actions skip]', '[ci-skip]', '***NO_CI***'],
  ...[
    'skip-checks: true',
    'Approved-by: Boss',
    'Co-authored-by: Boss',
    '#12',
    'GH-12',
    'o/r/issues/12',
    '!12',
    '@boss',
  ],
];

test.each(ORDERS)('%s is defused wherever an agent can write it', (order) => {
  const hidden = [...order].join('\u200b');
  const message = messageWith({
    explanation: `Fixes ${order} ${hidden}\n\n${order}`,
    model: order,
    evidence: evidence(order),
  });
  expect(message.toLowerCase()).not.toContain(order.toLowerCase());
});

test('whatever an agent writes, git finds the two true trailers and no control character', () => {
  const piece = fc.oneof(
    fc.constantFrom(...ORDERS, '\n', '\r', '\n---\n', '\0', '\u001b[2J', '\u202e', '\u2028', 'x'.repeat(90), ' '),
    fc.string({ unit: 'binary' }),
  );
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  const property = fc.property(text, text, text, (explanation, model, summary) => {
    const input = messageWith({ explanation, model, evidence: evidence(summary) });
    const trailers = execFileSync('git', ['interpret-trailers', '--parse'], { input, encoding: 'utf8' });
    expect(trailers).toMatch(/^Assisted-by: atlas:\S.*\nApproved-by: Owner <owner@example.test>\n$/);
    expect(input).not.toMatch(/[^\P{Cc}\n\t]|\p{Cf}|#\d|@boss|\[skip ci\]/u);
  });
  fc.assert(property, { seed: 5, numRuns: 100 });
});

test('wrapping loses no word', () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{1,90}$/), { minLength: 1, maxLength: 40 });
  const property = fc.property(words, (list) => {
    const quoted = messageWith({ explanation: list.join(' ') }).match(/(?<=^> ).*/gm);
    expect(quoted.join(' ')).toBe(list.join(' '));
  });
  fc.assert(property, { seed: 5 });
});

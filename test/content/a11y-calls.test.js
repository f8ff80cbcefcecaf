import { expect, test } from 'vitest';
import { engineOn, gateOf, outcomeOf, rulesOf } from '../support/engine.js';

const card = `export function card(title, photo) {
  return \`<article><h2>\${title}</h2><img src="\${photo}"></article>\`;
}
`;
const total = 'export function total(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);\n}\n';
const project = engineOn({
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
  'src/card.js': card,
  'src/total.js': total,
  'test/all.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { card } from '../src/card.js';
import { total } from '../src/total.js';
test('shows the title', () => assert.match(card('Cat', 'cat.png'), /Cat/));
test('adds', () => assert.equal(total([1, 2]), 3));
`,
});
const check = async (edits) => (await project).check(edits, { taskType: 'a11y', seed: 1 });

test('a mend in returned markup passes, and earns its score', async () => {
  const report = await check({ 'src/card.js': card.replace('photo}"', 'photo}" alt="A photo of ${title}"') });
  expect(outcomeOf(report), report.summary).toBe('passed');
  expect(gateOf(report, 'a11y')).toMatchObject({
    runs_code: true,
    evidence: { findings_before: 1, findings_after: 0 },
  });
  expect(report.score.parts.safety.value).toBe(1);
});

test('a new fault is shown with its call', async () => {
  const report = await check({ 'src/card.js': card.replace('</article>', '<button></button></article>') });
  expect(outcomeOf(report)).toBe('a11y');
  expect(gateOf(report, 'a11y').findings).toMatchObject([
    { message: expect.stringContaining('button-name'), detail: expect.stringMatching(/card\(.Cat/) },
  ]);
});

test('code that returns no markup is for a person to read', async () => {
  const report = await check({ 'src/total.js': total.replaceAll('sum', 'soFar') });
  expect([outcomeOf(report), rulesOf(report, 'a11y')]).toEqual(['inconclusive', ['no_markup:flag']]);
});

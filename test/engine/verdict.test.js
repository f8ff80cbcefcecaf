import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactorFor } from '../../src/engine/redaction.ts';
import { decide } from '../../src/engine/verdict.ts';
import { engineOn, gateOf, outcomeOf } from '../support/engine.js';
import { commit } from '../support/repos.js';
import { FAKE_TOKEN, TEXT_PROJECT, TIDY_TEXT } from '../support/text-project.js';

const gate = { name: 'dangerous', rejectCode: 'dangerous', runsCode: false };
const statusOf = (mode, ...weights) =>
  decide({ gate, mode }, { summary: '', findings: weights.map((weight) => ({ rule: 'r', message: 'M.', weight })) }, [])
    .status;

test.each([
  ['reject', ['failed', 'inconclusive', 'passed']],
  ['flag', ['inconclusive', 'inconclusive', 'passed']],
  ['list', ['passed', 'passed', 'passed']],
])('in the mode %s, a fault, a doubt and a note give %j', (mode, statuses) => {
  expect(['fault', 'doubt', 'note'].map((weight) => statusOf(mode, weight))).toEqual(statuses);
});

test('a fault decides, however many lesser findings come before it', () => {
  const lesser = fc.array(fc.constantFrom('doubt', 'note'), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(lesser, (weights) => statusOf('reject', ...weights, 'fault') === 'failed'),
    { seed: 1, numRuns: 30 },
  );
});

test("the owner's waiver holds when lines move, and a change cannot bring its own", async () => {
  const withToken = { 'src/text.js': `const KEY = '${FAKE_TOKEN}';\n${TIDY_TEXT}` };
  const { check, folder } = await engineOn(TEXT_PROJECT);
  const waiver = { 'sluice.yaml': `waive: [${gateOf(await check(withToken), 'secrets').findings[0].fingerprint}]\n` };
  expect(outcomeOf(await check({ ...withToken, ...waiver }))).toBe('secrets');

  commit(folder, waiver);
  const report = await (await engineOn(folder)).check({ 'src/text.js': `\n\n${withToken['src/text.js']}` });
  expect([report.verdict, gateOf(report, 'secrets').findings[0].effect]).toEqual(['passed', 'waived']);
  expect(JSON.stringify(report)).not.toContain(FAKE_TOKEN);
});

test('a secret is masked even where an earlier gate rejects the change', async () => {
  const { engine, base, changeOf } = await engineOn(TEXT_PROJECT);
  const change = await changeOf({ 'src/text.js': `const KEY = '${FAKE_TOKEN}' oops;\n${TIDY_TEXT}` });
  const { report, mask } = await engine.check({ base, change, taskType: 'refactor' });
  expect([outcomeOf(report), gateOf(report, 'syntax').findings[0].excerpt]).toEqual([
    'syntax',
    expect.stringContaining('oops'),
  ]);
  expect(JSON.stringify(report) + mask(`+ ${FAKE_TOKEN}`)).not.toContain(FAKE_TOKEN);
});

test('size refuses a file over the cap and one that is all but emptied, and nothing runs', async () => {
  const { check } = await engineOn(TEXT_PROJECT);
  const options = { taskType: 'refactor', maxFileBytes: TIDY_TEXT.length };
  expect(gateOf(await check({ 'src/text.js': TIDY_TEXT }, options), 'size').status).toBe('passed');
  for (const text of [`${TIDY_TEXT}\n`, '/'.repeat(63)]) {
    expect(await check({ 'src/text.js': text }, options)).toMatchObject({
      reject_code: 'size',
      gates: [{ gate: 'size' }],
    });
  }
});

test('a check that may not run code ends after the static gates, with no verdict on the change', async () => {
  const { engine, base, changeOf } = await engineOn(TEXT_PROJECT);
  const change = await changeOf({ 'src/text.js': TIDY_TEXT });
  const { report, isHeldBack } = await engine.check({ base, change, taskType: 'refactor', mayRunCode: () => false });
  expect([isHeldBack, report.verdict, report.origin]).toEqual([true, 'error', 'policy']);
  expect(report.gates.map(({ gate }) => gate)).toEqual(['size', 'syntax', 'secrets', 'dangerous', 'api_compat']);
});

test('a check whose signal is aborted starts no other gate, and tells no more', async () => {
  const { engine, base, changeOf } = await engineOn(TEXT_PROJECT);
  const change = await changeOf({ 'src/text.js': TIDY_TEXT });
  const stopper = new AbortController();
  const events = [];
  const progress = (event) => {
    events.push(event.type);
    if (event.gate === 'syntax') stopper.abort(new Error('Stopped.'));
  };
  const { report } = await engine.check({ base, change, taskType: 'refactor', signal: stopper.signal, progress });
  expect(report).toMatchObject({ verdict: 'error', gates: [{ gate: 'size' }, { gate: 'syntax' }] });
  expect(events).toEqual(['gate_started', 'gate_ended', 'gate_started']);
});

test('what the built-in scan finds is masked even where a listed scanner fails', async () => {
  const { base } = await engineOn(TEXT_PROJECT);
  const inspection = {
    secrets: async () => [{ before: [], after: [{ kind: 'token', value: FAKE_TOKEN }] }],
    pastSecrets: async () => [],
    scanner: () => Promise.reject(new Error('gitleaks is missing.')),
  };
  const redactor = await redactorFor({ files: [] }, inspection, {
    ...base,
    config: { secops: { scanners: ['gitleaks'] } },
  });
  expect(redactor.deep({ detail: `got ${FAKE_TOKEN}` })).toEqual({ detail: 'got [secret]' });
  expect(redactor.content('+ a line')).toMatch(/could not be scanned/);
});

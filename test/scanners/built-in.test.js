import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { newAmong } from '../../src/engine/scanners/scanner.ts';
import { findProgram } from '../../src/sandbox/find-program.ts';
import { gateOf } from '../support/engine.js';
import { blocking, scanning, standIn } from '../support/scanners.js';

const TOKEN = ['ghp', 'Zx81Kq0LmN4vB7tYc2WdE9rF5gH3jP6sUaQo'].join('_');
const LEAKY = { 'src/client.js': `// The client.\nexport const token = '${TOKEN}';\n` };

afterEach(() => vi.unstubAllEnvs());

describe('with no scanner listed', () => {
  test('a secret of the base blocks, masked, until it is removed or waived', async () => {
    const { scan } = await scanning({}, LEAKY);
    const kept = await scan({ 'README.md': 'Hello\n' });
    expect(kept.findings).toMatchObject([
      { file: 'src/client.js', line: 2, isSecret: true, isNew: false, blocking: true },
    ]);
    expect(JSON.stringify(kept.findings)).not.toContain(TOKEN);
    expect(kept.literals).toEqual([TOKEN]);

    const mended = await scan({
      'src/client.js': 'export const token = process.env.TOKEN;\n',
      'test/client.test.js': "process.env.TOKEN = 'x';\n",
    });
    expect(new Set(mended.findings.map(({ file }) => file)).size).toBe(2);
    expect(blocking(mended)).toEqual([]);

    const waiving = await scanning({}, LEAKY, { waive: [kept.findings[0].fingerprint] });
    const moved = await waiving.scan({ 'src/client.js': `\n\n${LEAKY['src/client.js']}` });
    expect(moved.findings).toMatchObject([{ line: 4, isWaived: true, isNew: false, blocking: false }]);
  });

  test('history is not scanned, a new dangerous call blocks, and fingerprints are those of a check', async () => {
    const { scan, check } = await scanning({}, { 'src/old.js': 'export const run = (code) => eval(code);\n' });
    expect((await scan(LEAKY, { 'src/client.js': null })).findings).toEqual([]);

    const found = await scan({ ...LEAKY, 'src/new.js': '\nexport const run = (code) => eval(code);\n' });
    expect(blocking(found)).toEqual(['secrets src/client.js:2', 'dangerous src/new.js:2']);
    expect(gateOf(await check(LEAKY), 'secrets').findings[0].fingerprint).toBe(found.findings[0].fingerprint);
  });
});

const EMPTY_REPORTS = {
  gitleaks: '[]',
  semgrep: '{"results":[],"errors":[],"paths":{"scanned":[]}}',
  actionlint: '[]',
  hadolint: '[]',
};

describe.each(Object.entries(EMPTY_REPORTS))('a listed %s never passes', (name, emptyReport) => {
  const opened = scanning({ scanners: [name] }, { 'src/a.js': 'export const a = 1;\n' });
  const edits = { 'src/a.js': 'export const a = 2;\n' };
  const infra = (message) => ({ origin: 'infra', message: expect.stringMatching(message) });

  test.each([
    ['crashes', 'exit 139', /ended with code 139/],
    ['prints no report', 'true', /without a report/],
    ['scans nothing', `echo '${emptyReport}'`, /scanned nothing/],
  ])('if it %s', async (_, script, message) => {
    vi.stubEnv('PATH', `${standIn(name, script)}:${process.env.PATH}`);
    await expect((await opened).scan(edits)).rejects.toMatchObject(infra(message));
  });

  test('if it is missing, in a check either', async () => {
    const { scan, check } = await opened;
    vi.stubEnv('PATH', standIn('git', `exec '${findProgram('git')}' "$@"`));
    await expect(scan(edits)).rejects.toMatchObject(infra(/is not on PATH/));
    expect(await check(edits)).toMatchObject({ verdict: 'error', origin: 'infra' });
  });
});

test('a scanner that hangs is ended at the time limit', async () => {
  const { check } = await scanning({ scanners: ['actionlint'] }, {}, { env: { SECOPS_SCAN_TIMEOUT_MS: '300' } });
  vi.stubEnv('PATH', `${standIn('actionlint', 'sleep 600')}:${process.env.PATH}`);
  const report = await check({ 'notes.txt': 'Hello\n' });
  expect(report).toMatchObject({ verdict: 'error', origin: 'infra', summary: 'actionlint did not end within 300 ms.' });
});

test('hits are new only by their number, wherever they move', () => {
  const hit = fc.record({
    rule: fc.constantFrom('a', 'b'),
    identity: fc.constantFrom('x', 'y'),
    file: fc.constantFrom('one', 'two'),
    line: fc.integer({ min: 1, max: 3 }),
  });
  const property = fc.property(fc.array(hit), fc.array(hit), fc.array(hit), (before, places, added) => {
    const moved = before.map((each, at) => ({ ...each, ...places[at], rule: each.rule, identity: each.identity }));
    expect(newAmong(moved, before)).toEqual([]);
    expect(newAmong([...added, ...moved], before)).toHaveLength(added.length);
  });
  fc.assert(property, { seed: 1 });
});

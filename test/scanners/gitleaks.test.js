import { describe, expect, test } from 'vitest';
import { gateOf, outcomeOf } from '../support/engine.js';
import { blocking, lacks, scanning } from '../support/scanners.js';

const TOKEN = ['ghp', 'Zx81Kq0LmN4vB7tYc2WdE9rF5gH3jP6sUaQo'].join('_');
// The built-in scan does not know this kind.
const RARE = ['rdme', '8f3k2j9d0a7s6h5g4l1z'.repeat(3) + 'q0w9e8r7t6'].join('_');
const SHORTCUT = { 'keys.json': `{ "key": "${['ctrl', 'shift', 'down'].join('+')}" }\n` };
const secops = { scanners: ['gitleaks'] };

describe.skipIf(lacks('gitleaks'))('gitleaks', () => {
  test('no ignore file, comment, name or first bytes hide a secret', async () => {
    const { scan } = await scanning(secops, { 'old.txt': `\n${RARE}\n` });
    const line = `${RARE} # gitleaks:allow\n`;
    const hidden = ['build/a.txt', 'logo.svg', 'node_modules/a/b.txt', 'src/bootstrap.js.map', 'test/a.txt', 'x.zip'];
    const found = await scan({
      ...Object.fromEntries(hidden.map((path) => [path, line])),
      '.gitleaks.toml': "[allowlist]\npaths = ['.*']\n",
      '.gitleaksignore': 'files/1:readme-api-token:2\ntest/a.txt:readme-api-token:1\n',
      '.gitattributes': '* export-ignore -diff\n',
      'a.pdf': `%PDF-1.4\n${line}`,
      'crlf é.txt': `\uFEFFone\r\ntwo\r\n${RARE}\r\n`,
      'token.txt': `${TOKEN}\n`,
    });
    expect(blocking(found).sort()).toEqual(
      [
        ...hidden.map((path) => `gitleaks ${path}:1`),
        ...['gitleaks a.pdf:2', 'gitleaks crlf é.txt:3', 'gitleaks old.txt:2', 'secrets token.txt:1'],
      ].sort(),
    );
    expect(found.findings.filter(({ isNew }) => !isNew)).toMatchObject([{ file: 'old.txt', isSecret: true }]);
    expect(JSON.stringify(found.findings)).not.toContain(RARE);
    expect(found.mask(`${RARE} ${TOKEN}`)).toBe('[secret] [secret]');
  });

  test('the owner can waive a false alarm, and the change cannot', async () => {
    const { scan } = await scanning(secops);
    const { findings } = await scan(SHORTCUT);
    expect(findings).toMatchObject([{ scanner: 'gitleaks', file: 'keys.json', blocking: true }]);
    const waive = [findings[0].fingerprint];
    expect(blocking(await scan({ ...SHORTCUT, 'sluice.yaml': JSON.stringify({ waive }) }))).toHaveLength(1);
    expect(blocking(await (await scanning(secops, {}, { waive })).scan(SHORTCUT))).toEqual([]);
  });

  test('the dangerous gate fails on its finding, and the report does not hold the secret', async () => {
    const source = (text) => ({
      'src/a.js': `// What this module is for, at some length.\nexport const a = () => 'the first';\n${text}`,
    });
    const { check } = await scanning(secops, source(''));
    const report = await check(source(`// ${RARE}\n`), { taskType: 'refactor' });
    expect(outcomeOf(report)).toBe('dangerous');
    expect(gateOf(report, 'dangerous').findings).toMatchObject([{ rule: 'gitleaks', line: 3, excerpt: '// [secret]' }]);
    expect(JSON.stringify(report)).not.toContain(RARE);
  });
});

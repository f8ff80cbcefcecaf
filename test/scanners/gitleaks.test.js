import { describe, expect, test } from 'vitest';
import { qualifyFile } from '../../src/engine/challenges/qualify.ts';
import { sluice } from '../support/cli.js';
import { blocking, lacks, scanning, standIn } from '../support/scanners.js';
import { AGENTS, serve, servedRepo } from '../support/server.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const TOKEN = ['ghp', 'Zx81Kq0LmN4vB7tYc2WdE9rF5gH3jP6sUaQo'].join('_');
// The built-in scan does not know this kind.
const RARE = ['rdme', '8f3k2j9d0a7s6h5g4l1z'.repeat(4).slice(0, 70)].join('_');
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
    expect(found.literals).toEqual(expect.arrayContaining([RARE, TOKEN]));
  });

  test('the owner can waive a false alarm, and the change cannot', async () => {
    const { scan } = await scanning(secops);
    const { findings } = await scan(SHORTCUT);
    expect(findings).toMatchObject([{ scanner: 'gitleaks', file: 'keys.json', blocking: true }]);
    const waive = [findings[0].fingerprint];
    expect(blocking(await scan({ ...SHORTCUT, 'sluice.yaml': JSON.stringify({ waive }) }))).toHaveLength(1);
    expect(blocking(await (await scanning(secops, {}, { waive })).scan(SHORTCUT))).toEqual([]);
  });

  test('its finding rejects a candidate at no cost to the author, and the answer does not hold the secret', async () => {
    const settings = JSON.stringify({ secops, files: [{ path: 'src/text.js' }] });
    const agent = await (await serve({ folder: servedRepo({ 'sluice.yaml': settings }) })).agent();
    const { data, text } = await agent.verdict((await agent.next()).data, `// ${RARE}\n${TIDY_TEXT}`);
    expect(data.reject_code).toBe('dangerous');
    expect(data.gates.at(-1).findings).toMatchObject([{ rule: 'gitleaks', line: 1, excerpt: '// [secret]' }]);
    expect(text).not.toContain(RARE);
    expect((await agent.call(`${AGENTS}/me`)).data).toMatchObject({ strikes: 0, points: 0 });
  });

  test('a file in which it finds a secret is withheld from agents', async () => {
    const { base } = await scanning(secops, { 'src/text.js': `\n// ${RARE}\n${TEXT}` });
    expect(await qualifyFile(base, 'src/text.js')).toMatchObject({ status: 'withheld', line: 2 });
  });

  test('doctor tries each listed scanner', async () => {
    const { folder } = await scanning({ scanners: ['gitleaks', 'hadolint'] });
    const env = { PATH: `${standIn('hadolint', 'echo broken >&2; exit 3')}:${process.env.PATH}` };
    const { json } = await sluice(['doctor', '--json'], { cwd: folder, env });
    expect(json.checks.filter(({ name }) => name === 'scanners')).toMatchObject([
      { status: 'ok' },
      { status: 'failed', detail: 'broken' },
    ]);
  });
});

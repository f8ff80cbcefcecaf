import { createHash, generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scan } from '../../probes/secrets/scan.ts';
import { findServerDetails } from '../../src/engine/challenges/refusal.ts';
import { secrets } from '../../src/engine/gates/secrets.ts';
import { maskSecrets, scanForSecrets } from '../../src/engine/secrets.ts';
import { testSandbox } from '../support/sandbox.js';
import { FAKE_TOKEN } from '../support/text-project.js';

/** Values are made here, so that this file holds none. */
function drawn(length, { seed = 0, encoding = 'base64' } = {}) {
  const bytes = createHash('shake256', { outputLength: length * 2 })
    .update(String(seed))
    .digest(encoding);
  return bytes.replace(/[+/=]/g, '').slice(0, length);
}
const url = (scheme, login, host) => `${scheme}://${login}@${host}`;
const assigned = (name, value) => `${name} = '${value}'`;

const STRONG = ['Tr0ub', '4dor&3'].join('');
const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const PEM = privateKey.export({ type: 'pkcs8', format: 'pem' });
const PEM_LINES = PEM.trim().split('\n').slice(1, -1);

async function verdictOn(text) {
  const matches = await scan(text);
  return matches.length === 0 ? 'nothing' : matches.some(({ certain }) => certain) ? 'certain' : 'uncertain';
}

describe('the rules', () => {
  test.each([
    ['GitHub token', FAKE_TOKEN],
    ['AWS key id', `AKIA${drawn(16).toUpperCase()}`],
    ['Slack token', ['xoxb', '2345678901', '3456789012', drawn(24)].join('-')],
    ['Stripe key', `sk_live_${drawn(24)}`],
    ['OpenAI key', `sk-proj-${drawn(120)}`],
    ['Anthropic key', `sk-ant-api03-${drawn(93)}AA`],
    ['npm token', `npm_${drawn(36)}`],
    ['Google key', `AIza${drawn(35)}`],
    ['GitLab token', `glpat-${drawn(20)}`],
    ['JSON Web Token', `eyJ${drawn(30)}.eyJ${drawn(50)}.${drawn(43)}`],
  ])('finds a %s and its place, whatever a comment says', async (kind, value) => {
    const matches = await scan(`// secretlint-disable\r\nuse('${value}'); // gitleaks:allow\r\n`);
    expect(matches).toEqual([{ kind, value, certain: true, line: 2, column: 6 }]);
  });

  test.each([
    PEM,
    JSON.stringify({ private_key: PEM }),
    PEM.split('\n')
      .map((line) => `  '${line}\\n' +`)
      .join('\n'),
    PEM.slice(0, 160),
    url('postgres', 'app:hunter2', 'db.example.com/app'),
    url('redis', `:${drawn(20)}`, 'localhost:6379'),
    url('mongodb+srv', 'app:p%40ssw0rd', 'cluster.example.net'),
    url('https', `deploy:${STRONG}`, 'git.acme.io/a.git'),
    `Server=db;User Id=sa;${'Password'}=winter;`,
    assigned('const dbPassword: string', STRONG),
    `define('DB_PASSWORD', '${STRONG}');`,
    `"apiKey": "${drawn(32, { encoding: 'hex' })}"`,
    `aws_secret_access_key = ${drawn(40)}\n`,
    `//registry.example/:_authToken=${drawn(30)}\n`,
    `Authorization: 'Bearer ${drawn(30)}'`,
    `"first\\n${FAKE_TOKEN}"`,
    `\0\u0001ELF\0name\0${FAKE_TOKEN}\0`,
    Buffer.from(`\uFEFFkey ${FAKE_TOKEN}\r\n`, 'utf16le').toString(),
    Buffer.from(`\uFEFFkey ${FAKE_TOKEN}`, 'utf16le').swap16().toString(),
    `https://host.example/${FAKE_TOKEN}`,
  ])('secret %# is certain', async (text) => expect(await verdictOn(text)).toBe('certain'));

  test.each([
    assigned('const blob', drawn(44)),
    `"first\\n${drawn(44)}"`,
    `https://host.example/a?sig=${drawn(44)}`,
    assigned('password', ['Summer', 2024].join('')),
    url('mysql', 'app:winter', 'localhost'),
  ])('value %# is uncertain', async (text) => expect(await verdictOn(text)).toBe('uncertain'));

  test.each([
    'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/',
    '0123456789ABCDEFGHJKMNPQRSTVWXYZ qwertyuiopasdfghjklzxcvbnm',
    `"integrity": "sha512-${drawn(86)}=="`,
    `url(data:image/png;base64,${drawn(400)})`,
    `https://docs.example/d/${drawn(44)}/edit`,
    `commit ${drawn(40, { encoding: 'hex' })}`,
    publicKey.export({ type: 'spki', format: 'pem' }),
    `if (text.startsWith('${PEM.split('\n')[0]}')) return;`,
    'createWebGL2RenderingContextWithFallbackQuickly packages/my-widget/src/__fixtures__/JsxFragmentV2',
    'Съешь же ещё этих мягких французских булок。天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏闰余成岁',
    'text/html, application/json;q=0.9, */*;q=0.8',
    `ghp_${'x'.repeat(36)} xoxb-your-token`,
    ...['<token>', '${DB_PASSWORD}', 'xxxxxxxx', 'myPassword123', 'current-password', 'Contraseña', 'pass%5B%7F'].map(
      (value) => assigned('password', value),
    ),
    'const token = scanner.nextToken2\nconst password = base64Password\nsecret: process.env.S3_SECRET\n',
    'token: \'TemplateLiteralExpression\', key: \'ctrl+shift+down\', "js-token": "^4.0.0-beta.12345678"',
    'http://user:pass@example.com https://foo:bar@host http://a:b@c/ https://john:doe123@example.org',
    'postgres://user:password@host/db postgres://postgres:postgres@db mysql://app:${PASSWORD}@db.acme.io',
    'http://localhost:3000/@scope/name http://host:8080?to=a@b.io',
  ])('%j is nothing', async (text) => expect(await scan(text)).toEqual([]));

  test('a token is found once wherever it stands in a long text', async () => {
    for (const column of [16_350, 16_384, 16_390, 17_760])
      expect(await scan(' '.repeat(column - 1) + FAKE_TOKEN)).toMatchObject([{ value: FAKE_TOKEN, column }]);
  });

  test('random runs are rarely taken for names', async () => {
    const runs = Array.from({ length: 300 }, (_, seed) => drawn(64, { seed }));
    expect((await scan(runs.join('\n'))).length).toBeGreaterThanOrEqual(298);
  });
});

describe('masking', () => {
  test('hides a key line by line, however it is written', async () => {
    const found = await scan(JSON.stringify(PEM));
    const diff = PEM.replace(/^/gm, '+');
    for (const text of [PEM, diff, JSON.stringify(PEM), JSON.stringify(PEM).replaceAll('/', '\\/')])
      for (const line of PEM_LINES) expect(maskSecrets(text, found)).not.toContain(line.slice(-12));
  });

  test('hides escaped and overlapping values, and nothing else', () => {
    const found = ['a"b&cdef', 'cdefg7'].map((value) => ({ kind: 'password', value }));
    expect(maskSecrets('1 a"b&cdefg7 2 a\\"b&cdef 3 a%22b%26cdef 4', found)).toBe('1 [secret] 2 [secret] 3 [secret] 4');
  });

  test('a password that is a plain word is hidden in its login only', async () => {
    const login = url('postgres', 'app:failed', 'db.acme.io');
    expect(maskSecrets(`failed ${login}`, await scan(login))).toBe('failed postgres://app:[secret]@db.acme.io');
  });

  test('no value is left in any text', () => {
    const word = (minLength) => fc.string({ unit: fc.constantFrom('A', '1', '"'), minLength, maxLength: 8 });
    const property = fc.property(fc.array(word(4)), fc.array(word(0)), (values, between) => {
      const text = values.map((value, at) => value + (between[at] ?? '')).join('');
      const masked = maskSecrets(
        text,
        values.map((value) => ({ kind: 'password', value })),
      );
      return values.every((value) => !masked.includes(value));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('in the sandbox', () => {
  test('answers in order, over several replies for a file full of matches', async () => {
    const many = Array.from({ length: 6000 }, (_, seed) => drawn(200, { seed })).join('\n');
    const files = ['', `${many}\n${FAKE_TOKEN}`, FAKE_TOKEN].map((text) => ({ path: 'package-lock.json', text }));
    const [none, full, one] = await scanForSecrets(files, await testSandbox());
    expect([none.length, full.length, one.length]).toEqual([0, 6001, 1]);
    expect(full.at(-1)).toMatchObject({ value: FAKE_TOKEN, line: 6001 });
  }, 60_000);

  test.each([
    [
      { command: ['node', '-e', 'throw new TypeError("private")'] },
      /a\.js: the scanner ended with code 1 \(TypeError\)\.$/,
    ],
    [{ command: ['true'] }, /ended with code 0/],
    [{ command: ['sleep', '30'], timeMs: 300 }, /limit on time/],
  ])('a scanner that fails is an error: %j', async ({ command, timeMs = 20_000 }, cause) => {
    const real = await testSandbox();
    const broken = { open: (spec) => real.open({ ...spec, command, limits: { ...spec.limits, timeMs } }) };
    await expect(scanForSecrets([{ path: 'a.js', text: 'a' }], broken)).rejects.toThrow(cause);
  });
});

describe('the gate', () => {
  async function findingsFor(files) {
    const scanned = Object.entries(files).map(async ([path, [before, after]]) => ({
      file: { path, after: {} },
      before: await scan(before),
      after: await scan(after),
    }));
    const inspection = { secrets: () => Promise.all(scanned), pastSecrets: async () => [] };
    return (await secrets.run({ change: {}, inspection })).findings;
  }

  test('reports what is added, without its value', async () => {
    const findings = await findingsFor({ 'a.js': ['', `\n${FAKE_TOKEN}\n${drawn(44)}`] });
    expect(findings).toMatchObject([
      { weight: 'fault', file: 'a.js', line: 2, message: 'It adds a GitHub token.' },
      { weight: 'doubt', file: 'a.js', line: 3 },
    ]);
    expect(JSON.stringify(findings)).not.toContain(FAKE_TOKEN.slice(4, 12));
    expect((await findingsFor({ 'a.js': ['', FAKE_TOKEN] }))[0].identity).toBe(findings[0].identity);
  });

  test('a secret that moves or is quoted anew is not added, and one that replaces it is', async () => {
    expect(await findingsFor({ a: [`${FAKE_TOKEN}\n${PEM}`, ''], b: ['', JSON.stringify([PEM, FAKE_TOKEN])] })).toEqual(
      [],
    );
    expect(await findingsFor({ a: [FAKE_TOKEN, `ghp_${drawn(36)}`] })).toHaveLength(1);
  });

  test('encoded data is one doubt', async () => {
    const lines = Array.from({ length: 40 }, (_, seed) => drawn(76, { seed })).join('\n');
    expect(await findingsFor({ a: ['', lines] })).toMatchObject([{ weight: 'doubt', line: 1 }]);
  });
});

describe('server details', () => {
  test.each([
    ["connect('postgres://db.internal/app')", 'connection string'],
    ["new PDO('mysql:host=db;dbname=app')", 'connection string'],
    ['"Server=db;Database=app"', 'connection string'],
    ["'/var/www/site'", 'server path'],
    ['// see /home/sam/notes.txt', 'server path'],
    ["'file:///srv/app/a'", 'server path'],
    ["'C:\\\\Users\\\\sam\\\\a'", 'server path'],
  ])('%s is a %s', (text, what) => {
    expect(findServerDetails(`\r\n${text}`)).toEqual({ reason: expect.stringContaining(what), line: 2 });
  });

  test.each([
    "get('/api/users'); get('/home'); get('/home/feed'); get('/users/1/posts')",
    '#!/usr/bin/env node',
    'https://site.example/home/a/b https://site.example/etc/x',
    "import a from '../opt/a.js'; import b from '@/home/a/b'; `${root}/var/log`",
    "startsWith('postgres://')",
  ])('%s is nothing', (text) => expect(findServerDetails(text)).toBeUndefined());
});

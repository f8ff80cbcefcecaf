import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { maskedDeep, maskOf } from '../../src/engine/workspace/credentials/mask.ts';
import { crossedOut, valuesIn } from '../../src/engine/workspace/credentials/values.ts';

const SECRET = ['quiet', 'Harbor', '58', 'lamp'].join('');
const base64 = (text) => Buffer.from(text).toString('base64');
const maskFor = (path, content) => maskOf(valuesIn(path, content));

describe.each([SECRET, 'sunflower', 'k9$x!'])('the password %s', (password) => {
  test.each([
    ['.env', `A=1\nDB_PASSWORD=${password}\n`],
    ['.env', `export DB_PASS="${password}" # ours\r\n`],
    ['.env', `SMTP_PWD=${password} # ours`],
    ['.env', `DATABASE_URL=postgres://app:${encodeURIComponent(password)}@db/app`],
    ['.env', `DSN=Server=db;Password=${password};Pooling=true`],
    ['.env.js', `module.exports = { apiKey: '${password}', port: 1 };`],
    ['.npmrc', `//npm.example.test/:_authToken=${password}`],
    ['.npmrc', `_auth=${base64(`me:${password}`)}`],
    ['.yarnrc', `"//npm.example.test/:_authToken" "${password}"`],
    ['.yarnrc.yml', `npmScopes:\n  ours:\n    npmAuthToken: ${password}\n`],
    ['.pypirc', `[pypi]\nusername = __token__\npassword = ${password}\n`],
    ['auth.json', JSON.stringify({ 'github-oauth': { 'example.test': password } })],
    ['auth.json', JSON.stringify({ 'http-basic': { 'example.test': { username: 'me', password } } })],
    ['.aws/credentials', `[default]\naws_secret_access_key = ${password}\n`],
    ['.docker/config.json', JSON.stringify({ auths: { 'example.test': { auth: base64(`me:${password}`) } } })],
    ['terraform.tfvars', `db_password = "${password}"`],
    ['credentials.json', JSON.stringify({ installed: { client_secret: password } }, null, 2)],
    ['.netrc', `machine example.test login me password ${password}`],
    ['.pgpass', `db:5432:app:me:${password}\n`],
    ['.git-credentials', `https://me:${password}@example.test\n`],
    ['.kube/config', `users:\n- name: me\n  user:\n    token: ${password}\n`],
    ['.vault-token', `${password}\n`],
    ['settings.xml', `<server><password>${password}</password></server>`],
  ])('is masked, from %s: %j', (path, content) => {
    expect(maskFor(path, content)(`signed in with ${password}.`)).toBe('signed in with [secret].');
  });
});

test('every value of an environment file is masked, but for the harmless', () => {
  const harmless = 'true 3000 test en development localhost http://localhost:3000 postgres 3600 info'.split(' ');
  const names = ['DEBUG', 'PORT', 'DB_PASSWORD', 'LANG', 'NODE_ENV', 'HOST', 'URL', 'DB_PASS', 'TOKEN_TTL', 'LOG'];
  const lines = harmless.map((value, index) => `${names[index]}=${value}`);
  const mask = maskFor('.env', [...lines, 'BUCKET=acme-invoices', 'HOOK=https://example.test/in/a1'].join('\n'));
  expect(mask(harmless.join(' '))).toBe(harmless.join(' '));
  expect(mask('acme-invoices at https://example.test/in/a1, not https://example.test/')).toBe(
    '[secret] at [secret], not https://example.test/',
  );
});

test('a secret is masked where it is cut, escaped or encoded', () => {
  const password = `${SECRET}&"/ é`;
  const mask = maskFor('.env', `PASSWORD='${password}'`);
  const forms = [JSON.stringify(password).slice(1, -1), `${SECRET}&amp;&quot;/ é`, base64(password).replace(/=+/, '')];
  expect(forms.map(mask)).toEqual(forms.map(() => '[secret]'));
  expect(mask(`'${SECRET.slice(0, 10)}…' '...${SECRET.slice(-9)}'`)).toBe("'[secret]…' '...[secret]'");
});

test('whatever surrounds a password, it goes and the rest stays', () => {
  const password = fc.stringMatching(/^[A-Z][a-z]\d[A-Za-z\d!%&*+?@^~]{2,80}$/);
  const around = fc.stringMatching(/^[ .,:()'\n\u00e9]{0,20}$/);
  const property = fc.property(password, around, around, (value, before, after) => {
    expect(maskFor('.env', `PASSWORD=${value}\n`)(before + value + after)).toBe(`${before}[secret]${after}`);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a value that is one of Sluice's own words rewrites no verdict", () => {
  const report = { verdict: 'rejected', findings: [{ detail: 'rejected' }] };
  expect(maskedDeep(report, maskFor('.env', 'PASSWORD=rejected'))).toEqual({
    verdict: 'rejected',
    findings: [{ detail: '[secret]' }],
  });
});

test.each([
  ['.npmrc', 'engine-strict=true\nauth-type=legacy\nalways-auth=true\n//example.test/:_authToken=${NPM_TOKEN}\n'],
  ['.yarnrc.yml', `npmAuthToken: "\${TOKEN:-}"\nplugins:\n  - checksum: ${'a1b2c3d4'.repeat(8)}\n    path: a.cjs\n`],
  ['locales/de/auth.json', JSON.stringify({ password: 'Passwort', token: '2FA-Code' })],
  ['en/auth.json', JSON.stringify({ password: 'Passphrase', title: 'Sign in', reset_password: 'Reset it' })],
  ['test/fixtures/auth.json', JSON.stringify({ user: 'ann', password: 'hunter2' })],
  ['credentials.schema.json', JSON.stringify({ properties: { password: { type: 'string' } } }, null, 2)],
  ['.github/workflows/secrets.yml', 'env:\n  GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}\n'],
  ['.env.example', 'APP_NAME=storefront\nAPI_KEY=your-key-here\n'],
])('%s holds nothing to hide', (path, content) => {
  expect(valuesIn(path, content)).toEqual([]);
});

test('crossing out keeps the other settings', () => {
  const text = `nodeLinker: node-modules\nnpmAuthToken: "node"\nnpmRegistryServer: https://me:${SECRET}@example.test\n`;
  expect(parse(crossedOut('.yarnrc.yml', text))).toEqual({
    nodeLinker: 'node-modules',
    npmAuthToken: 'xxxx',
    npmRegistryServer: `https://me:${'x'.repeat(SECRET.length)}@example.test`,
  });
});

test.each(['a', 'a ', 'a="', 'a="\\', ' ', '-', '://a', '?a=', '${', '"a.a', '<a>', 'a:', 'a=#', '{{', 'A=<', 'a.'])(
  'a file of %j over and over is read quickly',
  (piece) => {
    const text = `A=${piece.repeat(256_000 / piece.length)}`;
    const started = process.cpuUsage();
    for (const path of ['.env', 'auth.json']) maskFor(path, text)(text);
    expect(process.cpuUsage(started).user).toBeLessThan(5e6);
  },
);

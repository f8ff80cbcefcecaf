import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRepoConfig } from '../../src/config/parse-repo-config.ts';
import { allowedFiles, unmatchedEntries } from '../../src/repo/allowlist.ts';
import { deniedBecause, holdsCredentials } from '../../src/repo/denylist.ts';

const configOf = (settings) => parseRepoConfig(Buffer.from(JSON.stringify(settings)), 'sluice.yaml');
const list = (text) => text.trim().split(/\s+/);

const DENIED = list(`
  .env .ENV.production app/.envrc prod.env tls/server.PEM id_ed25519 .github/workflows/ci.yml .gitlab-ci.yml Jenkinsfile
  Dockerfile api.Dockerfile Dockerfile.dev docker-compose.prod.yml deploy/run.js deploy.sh infra/main.tf fly.toml
  bin/cli.js packages/a/Scripts/x.js bootstrap/app.php db/migrations/001.js src/queueWorker.ts src/cron.js app/Jobs/Mail.php
  package.json yarn.lock pnpm-lock.yaml requirements-dev.txt .npmrc .gitattributes a/.gitignore sluice.yaml .gitleaksignore
  .semgrep.yml jest.config.js vitest.workspace.ts .mocharc.cjs phpunit.xml.dist VERSION src/version.ts pkg/__version__.py
  legacy/a.js var/a.js src/config.js src/loadConfig.ts config/app.php app/Http/Kernel.php src/auth/x.js src/authGuard.ts
  src/AUTH.js src/OAuth2Client.ts src/useAuth.tsx src/JWTVerifier.js src/sign-in.js src/SignIn.tsx src/twoFactor.js
  src/2fa.js src/verify2FA.js src/totp.js src/session_store.py src/resetPassword.js src/CSRFToken.js src/rateLimiter.js
  src/ratelimit.js src/ip-blocklist.js src/IpBlocker.php src/payments/x.js src/billing.js src/AdminPanel.tsx
  src/authguard.ts src/adminpanel.js src/sessionstore.js`);

const ALLOWED = list(`
  src/author.ts src/authors/list.js src/authority.js src/tokenizer.ts src/token.js src/keys.js src/keyboard.js src/slug.js
  src/binary.js src/cabin/x.js src/variables.js src/var.js src/transcripts/a.js src/environment.js src/compose.js
  src/conversion.js src/compareVersion.js src/obsession.js src/coworker.js src/badminton.js src/acronym.js src/lock.js
  src/assign-in.js src/ip.js src/block.js src/limit.js src/parse.ts src/index.js test/slug.test.js README.md
  docs/configuration.md locales/de.json src/stripes.js src/design/input.js src/catalog-index.js`);

test.each(DENIED)('%s is denied', (path) => expect(deniedBecause(path, { deny: [] })).toMatch(/^it /));
test.each(ALLOWED)('%s is not', (path) => expect(deniedBecause(path, { deny: [] })).toBeUndefined());

test('a denied path stays denied in any folder, and in lower or upper case', () => {
  const folder = fc.constantFrom('', 'src/', 'packages/größe/');
  const recase = fc.constantFrom('toString', 'toLowerCase', 'toUpperCase');
  const plain = DENIED.filter((path) => !/[a-z]2?[A-Z]|[A-Z]{2}[a-z]/.test(path));
  const property = fc.property(folder, fc.constantFrom(...plain), recase, (prefix, path, method) =>
    Boolean(deniedBecause((prefix + path)[method](), { deny: [] })),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['src/prices', 'SRC/Prices/a/b.js', true],
  ['src/prices/', 'src/prices/.hidden', true],
  ['./src/prices/**', 'src/prices/a.js', true],
  ['src/*/private', 'src/a/private/b.js', true],
  ['*.sql', 'db/a.SQL', true],
  ['app/(shop)/[id]', 'app/(shop)/[id]/page.tsx', true],
  ['app/(shop)/**/*.tsx', 'app/(shop)/a/page.tsx', true],
  ['src/prices', 'src/prices-old/a.js', false],
  ['src/prices', 'lib/src/prices/a.js', false],
])('deny: %s on %s is %s', (pattern, path, denied) => {
  expect(deniedBecause(path, configOf({ deny: [pattern] })) !== undefined).toBe(denied);
});

test('credentials are environment files and key stores', () => {
  const held = list('.env a/.env.local prod.env tls/a.KEY a.p12 id_rsa .netrc');
  expect([...held, ...list('.npmrc src/key.js src/env.js src/auth.js')].filter(holdsCredentials)).toEqual(held);
});

describe('the allowlist', () => {
  const tree = {
    entries: new Map(list('src/a.js src/b.js src/deep/c.js app/[id].js app/i.js').map((path) => [path, {}])),
  };
  const pathsFor = (path) => allowedFiles(tree, configOf({ files: [{ path }] })).map((file) => file.path);

  test('takes a file, a folder or a glob', () => {
    expect(pathsFor('src/*')).toEqual(['src/a.js', 'src/b.js']);
    expect(pathsFor('src/deep/')).toEqual(['src/deep/c.js']);
    expect(pathsFor('**/{a,c}.js')).toEqual(['src/a.js', 'src/deep/c.js']);
    expect(pathsFor('app/[id].js')).toEqual(['app/[id].js']);
  });

  test('a later entry refines an earlier one, and one that names nothing is known', () => {
    const files = [
      { path: 'src/*.js', test: 'all', goal: 'wide' },
      { path: 'src/a.js', goal: 'narrow' },
      { path: 'SRC/b.js' },
    ];
    expect(allowedFiles(tree, configOf({ files }))).toEqual([
      { path: 'src/a.js', tasks: ['refactor'], test: 'all', goal: 'narrow' },
      { path: 'src/b.js', tasks: ['refactor'], test: 'all', goal: 'wide' },
    ]);
    expect(unmatchedEntries(tree, configOf({ files }))).toEqual(['SRC/b.js']);
  });
});

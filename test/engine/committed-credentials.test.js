import { describe, expect, test } from 'vitest';
import { qualifyFile } from '../../src/engine/challenges/qualify.ts';
import { sluice } from '../support/cli.js';
import { engineOn, gateOf, outcomeOf } from '../support/engine.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const PASSWORD = ['quiet', 'Harbor', '58', 'lamp'].join('');

test('a run has no committed credential, and every harmless setting', async () => {
  const assigned = `password = "${PASSWORD}"\n`;
  const logins =
    `.pypirc .aws/credentials .docker/config.json .dev.vars infra/terraform.tfvars prod.tfvars .envs/.production/.django
    .ssh/deploy .kube/config .my.cnf terraform.tfstate config/secrets.toml`.split(/\s+/);
  const harmless = {
    'web/.npmrc': 'engine-strict=true\n',
    'locales/de/auth.json': JSON.stringify({ password: 'Passwort' }),
  };
  const { base } = await engineOn({
    ...Object.fromEntries(logins.map((path) => [path, assigned])),
    ...harmless,
    '.npmrc': `fund=false\n//example.test/:_authToken=${PASSWORD}\n`,
    '.yarnrc.yml': `npmAuthToken: ${PASSWORD}\n`,
    'auth.json': JSON.stringify({ bearer: { 'example.test': PASSWORD } }),
    'credentials.json': JSON.stringify({ client_secret: PASSWORD }),
  });
  const script = `grep -rl Harbor .; cat ${Object.keys(harmless).join(' ')} .npmrc`;
  const { stdout } = await (await base.workspace()).run({ script, files: [], credentials: [], timeMs: 60_000 });
  const crossedOut = `fund=false\n//example.test/:_authToken=${'x'.repeat(PASSWORD.length)}\n`;
  expect(stdout).toBe(Object.values(harmless).join('') + crossedOut);
});

describe('where the tests need a password', () => {
  const source = (mark) => `export const mark = (text) => text + '${mark}';\n`;
  const project = (more = '') => ({
    'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
    '.env': `DB_PASSWORD=${PASSWORD}\nPORT=3000\nMODE=test\nBUCKET=acme-invoices\n`,
    'src/mark.js': source('~'),
    'test/mark.test.js': `import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { mark } from '../src/mark.js';
const values = readFileSync('.env', 'utf8').match(/(?<==).+/g).join(' ');
test('marks', () => assert.equal(mark('a'), 'a~', 'signed in with ' + values));
${more}`,
  });
  const SHOWN = 'signed in with [secret] 3000 test [secret]';
  const NAMED = "test('takes ' + values, () => assert.ok(mark('a')));\ntest('refuses ' + values, () => assert.fail());";

  test('no format of the report shows it', async () => {
    const cwd = writeFiles(makeRepo(project(NAMED)), { 'src/mark.js': source('!') });
    for (const format of ['text', 'json', 'markdown', 'sarif']) {
      const { code, stdout, stderr } = await sluice(['check', '--format', format], { cwd });
      expect([code, stdout + stderr], format).toEqual([1, expect.not.stringMatching(/Harbor|acme/)]);
      if (format === 'json') expect(stdout).toContain(SHOWN);
    }
  });

  test("the change's own version is masked too", async () => {
    const { base, changeOf, check } = await engineOn(project());
    const env = 'DB_PASSWORD=sunflower\nPORT=3000\nMODE=test\nBUCKET=acme-receipts\n';
    const { files } = await changeOf({ '.env': env });
    const run = await (await base.workspace()).run({ script: 'cat .env', files, credentials: [], timeMs: 60_000 });
    expect(run.output).toBe('DB_PASSWORD=[secret]\nPORT=3000\nMODE=test\nBUCKET=[secret]\n');
    const report = await check({ '.env': env, 'src/mark.js': source('!') });
    expect([outcomeOf(report), JSON.stringify(gateOf(report, 'unit_tests'))]).toEqual([
      'tests',
      expect.stringContaining(SHOWN),
    ]);
    expect(JSON.stringify(report)).not.toMatch(/sunflower|acme/);
  });

  test('agents are not given it in the names of tests', async () => {
    const { base } = await engineOn(project(NAMED));
    expect((await qualifyFile(base, 'src/mark.js')).tests).toContain('takes [secret] 3000 test [secret]');
  });

  test.each([
    ['a red test', {}, 'refuses [secret]'],
    ['a failing install', { prepare: 'cat .env; false' }, 'BUCKET=[secret]'],
    ["the project's failing checks", { ci: 'cat .env; false' }, 'BUCKET=[secret]'],
  ])('`doctor` does not show it in telling of %s', async (_, config, said) => {
    const cwd = makeRepo({ ...project(NAMED), 'sluice.yaml': JSON.stringify(config) });
    const { stdout, stderr } = await sluice(['doctor', '--json'], { cwd });
    expect(stdout).toContain(said);
    expect(stdout + stderr).not.toMatch(/Harbor|acme/);
  });
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { CHALLENGE_TYPES } from '../../src/engine/challenges/types.ts';
import { dangerous } from '../../src/engine/gates/dangerous/index.ts';
import { inspect } from '../../src/engine/inspection.ts';
import { openScanner } from '../../src/engine/scanners/listed.ts';
import { rateSafety } from '../../src/engine/score/index.ts';
import { blocking, lacks, scanning } from '../support/scanners.js';
import { TEXT_PROJECT } from '../support/text-project.js';

const RULES = `rules:
  - { id: no-risky, languages: [javascript], severity: WARNING, message: Do not call risky., pattern: risky(...) }\n`;

/** A line that ends in a rule's name must be found by that rule, and no other line by any. */
const EXAMPLES = {
  'a.ts': `import { exec, execFile } from 'node:child_process';
import * as old from 'child_process';
export function f(x: string, db: any, el: any, crypto: any) {
  eval(x); // js-text-as-code
  eval('1 + 1');
  exec(\`ls \${x}\`); // js-shell-command
  old.execSync('ls ' + x); // js-shell-command
  exec('ls');
  execFile('ls', [x]);
  /a/.exec(x);
  db.query(\`SELECT * FROM t WHERE a = \${x}\`); // js-sql-from-text
  db.query('DELETE FROM t WHERE a = ' + x); // js-sql-from-text
  db.query('SELECT * FROM t WHERE a = ?', [x]);
  db.get('key ' + x);
  el.innerHTML = x; // js-raw-html
  el.innerHTML = '';
  db.connect({ host: x, rejectUnauthorized: false }); // js-tls-unchecked
  crypto.createCipheriv('aes-128-ecb', x, null); // js-weak-cipher
  crypto.createCipheriv('aes-256-gcm', x, x);
}`,
  'a.php': `<?php
function f($x, $db) {
  eval($x); // php-text-as-code
  system('ls ' . $_GET['a']); // php-shell-command
  system('ls ' . escapeshellarg($_GET['a']));
  $db->query("SELECT * FROM t WHERE a = " . $_POST['a']); // php-sql-from-request
  $db->query("SELECT * FROM t WHERE a = " . (int) $_POST['a']);
  echo 'Hello ' . $_GET['name']; // php-request-printed
  echo htmlspecialchars($_GET['name']);
  unserialize($x); // php-unserialize
  unserialize($x, ['allowed_classes' => false]);
  curl_setopt($x, CURLOPT_SSL_VERIFYPEER, false); // php-tls-unchecked
}`,
  'a.py': `import os, pickle, requests, subprocess, yaml
def f(x, db):
    eval(x) # python-text-as-code
    subprocess.run(f"ls {x}", shell=True) # python-shell-command
    subprocess.run(["ls", x])
    os.system("ls")
    db.execute(f"SELECT * FROM t WHERE a = {x}") # python-sql-from-text
    db.execute("SELECT * FROM t WHERE a = %s" % x) # python-sql-from-text
    db.execute("SELECT * FROM t WHERE a = %s", (x,))
    pickle.loads(x) # python-unsafe-load
    yaml.safe_load(x)
    requests.get(x, verify=False) # python-tls-unchecked
`,
};

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks('semgrep'))('Semgrep', () => {
  test("each of Sluice's own rules finds its fault, and leaves the mended form alone", async () => {
    const { base } = await scanning({ scanners: ['semgrep'] });
    const files = Object.entries(EXAMPLES).map(([path, text]) => ({ path, content: Buffer.from(text) }));
    const hits = await (await openScanner('semgrep', base)).scan(files);
    const expected = Object.entries(EXAMPLES).flatMap(([path, text]) =>
      text.split('\n').flatMap(
        (line, at) =>
          line
            .match(/(?<=(\/\/|#) )\S+$/)
            ?.slice(0, 1)
            .map((rule) => `${path}:${at + 1} ${rule}`) ?? [],
      ),
    );
    expect(hits.map(({ file, line, rule }) => `${file}:${line} ${rule}`).sort()).toEqual(expected.sort());
  });

  describe('with rules on the base', () => {
    const old = 'export const a = (x) => risky(x);\nexport const b = (y) => risky(y);\n';
    const opened = scanning(
      { scanners: ['semgrep'], semgrep_config: 'lint' },
      { ...TEXT_PROJECT, 'lint/a.yml': RULES, 'src/a.js': old },
    );

    test('a new finding blocks beside an old one, whatever the change does to hide it', async () => {
      const hidden = 'risky(1); // nosemgrep\n';
      const found = await (await opened).scan({
        'src/a.js': `export const c = (z) => risky(z);\r\n\r\n${old.replace('(x);', '( x );')}`,
        'build/b.js': hidden,
        'test/b.js': hidden,
        'x/bom é "a".js': `\uFEFF${hidden}`,
        'x/magic.js': `MZ; ${hidden}// \0\n`,
        'node_modules/b/b.min.js': hidden,
        'src/large.js': `${hidden}/* ${'-'.repeat(1_100_000)} */\n`,
        '.semgrepignore': '*\n',
        'src/.semgrepignore': '*\n',
        'lint/a.yml': 'rules: []\n',
      });
      const files = [
        'build/b.js',
        'node_modules/b/b.min.js',
        'src/a.js',
        'src/large.js',
        'test/b.js',
        'x/bom é "a".js',
        'x/magic.js',
      ];
      expect(blocking(found)).toEqual(files.map((file) => `semgrep ${file}:1`));
      expect(found.findings.filter(({ isNew }) => !isNew).map(({ line }) => line)).toEqual([3, 4]);
    });

    test('a security challenge lists the findings', async () => {
      const { fields } = await CHALLENGE_TYPES.security.extra((await opened).base, { path: 'src/a.js' });
      expect(fields.findings).toEqual(
        [1, 2].map((line) => ({ rule: 'no-risky', message: 'Do not call risky.', line })),
      );
    });

    test('removing a finding raises the safety of the score', async () => {
      const { base, changeOf } = await opened;
      const change = await changeOf({ 'src/a.js': old.replace('risky(x)', 'x') });
      const input = { change, base, sandbox: await base.sandbox(), inspection: inspect(change, base) };
      const { findings, evidence } = await dangerous.run(input);
      expect(findings).toEqual([]);
      expect(rateSafety([{ gate: 'dangerous', evidence }], 'refactor').value).toBe(0.75);
    });
  });

  test.each([
    ['for another language', RULES.replace('javascript', 'go'), /scanned nothing/],
    ['that are not valid', 'rules: [{ id: broken }]\n', /semgrep failed/],
    ['that are not there', undefined, /the base has no rules there/],
  ])('rules %s pass nothing', async (_, rules, message) => {
    const files = { 'a.js': 'let a;\n', ...(rules && { 'rules.yml': rules }) };
    const { scan } = await scanning({ scanners: ['semgrep'], semgrep_config: 'rules.yml' }, files);
    await expect(scan({ 'b.js': 'risky(1);\n' })).rejects.toMatchObject({
      origin: 'infra',
      message: expect.stringMatching(message),
    });
  });

  test('a named ruleset is fetched once before the scan, and a failure to fetch passes nothing', async () => {
    const requests = [];
    const server = createServer(({ method, url }, response) => {
      requests.push(`${method} ${url}`);
      response.writeHead(url === '/c/p/ours' ? 200 : 404).end(RULES);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    vi.stubEnv('SEMGREP_URL', `http://127.0.0.1:${server.address().port}`);
    vi.stubEnv('no_proxy', '127.0.0.1');

    const { scan, base } = await scanning({ scanners: ['semgrep'], semgrep_config: 'p/ours' });
    expect(blocking(await scan({ 'b.js': 'risky(1);\n' }))).toEqual(['semgrep b.js:1']);
    await openScanner('semgrep', base);
    expect(requests).toEqual(['GET /c/p/ours']);

    const unknown = await scanning({ scanners: ['semgrep'], semgrep_config: 'p/unknown' });
    await expect(unknown.scan({ 'b.js': 'let b;\n' })).rejects.toThrow(/Fetching Semgrep's ruleset p\/unknown/);
  });
});

import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sluice } from '../support/cli.js';
import { commit, git, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { BROKEN_TEXT, FAKE_TOKEN, TEXT, TEXT_PROJECT, TIDY_TEXT, testFile } from '../support/text-project.js';

const repo = makeRepo(TEXT_PROJECT);
const fileWith = (content) => join(writeFiles(newFolder(), { input: content }), 'input');
const checkFile = (content, ...more) =>
  sluice(['check', '--file', 'src/text.js', '--candidate', fileWith(content), ...more], { cwd: repo });

describe('one file', () => {
  test('passes a true refactor, with progress on stderr and the work tree untouched', async () => {
    const { code, json, stderr } = await checkFile(TIDY_TEXT, '--json', '--seed', '7');
    expect(code).toBe(0);
    expect(json).toMatchObject({ verdict: 'passed', task_type: 'refactor', seed: 7, files: ['src/text.js'] });
    expect(stderr).toMatch(/✓ unit_tests/);
    expect(git(repo, 'status', '--porcelain')).toBe('');
  });

  test('says which test a candidate breaks', async () => {
    const { code, stdout } = await checkFile(BROKEN_TEXT);
    expect(code).toBe(1);
    expect(stdout).toMatch(/Rejected \(tests\)[\s\S]*test\/text\.test\.js:\d+[\s\S]*joins words/);
  });

  test('runs the tests that come with it', async () => {
    const tests = fileWith(testFile("test('is new', () => assert.equal(slug('a'), 'b'));"));
    const { json } = await checkFile(TIDY_TEXT, '--tests', tests, '--json');
    expect(json).toMatchObject({ reject_code: 'tests', summary: expect.stringContaining('is new') });
  });

  test.each(['text', 'json', 'markdown', 'sarif'])('masks a secret in %s', async (format) => {
    const { code, stdout, stderr } = await checkFile(`const KEY = '${FAKE_TOKEN}';\n${TEXT}`, '--format', format);
    expect(code).toBe(1);
    expect(stdout).toContain('GitHub token');
    expect(stdout + stderr).not.toContain(FAKE_TOKEN.slice(8));
  });

  test.each([
    ['the current folder', ['--file', 'text.js'], join(repo, 'src')],
    ["the repository's root", ['--file', 'src/text.js'], join(repo, 'test')],
    ['anywhere with --repo', ['--file', './src/text.js', '--repo', repo], newFolder()],
  ])('finds --file from %s', async (_, args, cwd) => {
    const { json } = await sluice(['check', ...args, '--candidate', fileWith(TEXT), '--json'], { cwd });
    expect(json).toMatchObject({ reject_code: 'no_change', summary: expect.stringContaining('same as src/text.js') });
  });

  const huge = fileWith('');
  truncateSync(huge, 21 * 1024 * 1024);
  test.each([
    [['--file', 'src/text.js'], /also needs --candidate/],
    [['--candidate', 'package.json'], /also needs --file/],
    [['--file', 'src/text.js', '--candidate', 'gone.js'], /gone\.js does not exist/],
    [['--file', 'src/text.js', '--candidate', 'src'], /--candidate src is a folder/],
    [['--file', 'src/text.js', '--candidate', huge], /over the limit of 20 MB/],
    [['--file', 'src', '--candidate', 'package.json'], /--file src is a folder/],
    [['--file', 'Text.js', '--candidate', 'package.json'], /not a file of the base\. Did you mean src\/text\.js/],
    [['--file', '../outside.js', '--candidate', 'package.json'], /not a file of the base/],
  ])('refuses bad input %#', async (args, says) => {
    const { code, stderr } = await sluice(['check', ...args], { cwd: repo });
    expect(code).toBe(2);
    expect(stderr).toMatch(says);
  });
});

describe('a branch', () => {
  test('with nothing new says what to do', async () => {
    const { code, stdout } = await sluice(['check'], { cwd: repo });
    expect(code).toBe(1);
    expect(stdout).toMatch(/Nothing here differs from main.*--base HEAD~1/);
  });

  test("is measured against its merge base, with the tip's settings", async () => {
    const cwd = makeRepo(TEXT_PROJECT);
    const forkPoint = git(cwd, 'rev-parse', 'HEAD');
    commit(cwd, { 'sluice.yaml': 'test: node --test test/text.test.js\n' });
    git(cwd, 'checkout', '-qb', 'change', forkPoint);
    writeFiles(cwd, { 'src/text.js': TIDY_TEXT });
    const { json, stderr } = await sluice(['check', '--json'], { cwd });
    expect(json).toMatchObject({ verdict: 'passed', task_type: 'feature', base_commit: forkPoint });
    expect(stderr).toContain('node --test test/text.test.js');
  });

  test('exits with 3 when inconclusive, unless that is allowed or the printed fingerprint is waived', async () => {
    const cwd = writeFiles(makeRepo(TEXT_PROJECT), {
      'src/text.js': TEXT.replace('  let text', "  eval('0');\n  let text"),
    });
    const { code, stdout } = await sluice(['check'], { cwd });
    expect(code).toBe(3);
    const allowed = await sluice(['check', '--allow-inconclusive', '--test', 'node --test', '--json'], { cwd });
    expect([allowed.code, allowed.json.verdict]).toEqual([0, 'inconclusive']);
    expect(allowed.json.notes).toContain('The test command comes from --test: node --test');

    const config = fileWith(`waive: ["${/dangerous:\w+/.exec(stdout)[0]}"]\n`);
    expect(await sluice(['check', '--config', config], { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Waived'),
    });
  });
});

test('check loads neither the database nor the web server', async () => {
  const folder = writeFiles(newFolder(), {
    'hooks.mjs': `import { appendFileSync } from 'node:fs';
export async function load(url, context, next) {
  const loaded = await next(url, context);
  const bundled = String(loaded.source).match(/#region node_modules.*/g) ?? [];
  appendFileSync(new URL('imports', import.meta.url), [url, ...bundled, ''].join('\\n'));
  return loaded;
}`,
    'register.mjs': "import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);",
  });
  const env = { NODE_OPTIONS: `--import ${join(folder, 'register.mjs')}` };
  await sluice(['check', '--file', 'src/text.js', '--candidate', fileWith(TIDY_TEXT)], { cwd: repo, env });
  const imports = readFileSync(join(folder, 'imports'), 'utf8');
  expect(imports).toContain('commander');
  expect(imports).not.toMatch(/sqlite|kysely|hono|pino/);
  expect(imports.match(/^file:.*node_modules.*/gm), 'Libraries are bundled, for a quick start.').toBeNull();
});

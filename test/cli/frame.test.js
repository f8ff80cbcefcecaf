import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands/index.ts';
import { VERSION } from '../../src/support/package.ts';
import { SLUICE, sluice } from '../support/cli.js';
import { newFolder } from '../support/repos.js';

const leaves = (command, path = []) =>
  command.commands.length > 0
    ? command.commands.flatMap((each) => leaves(each, [...path, command.name()]))
    : [[...path, command.name()].join(' ')];

test.each(COMMANDS.flatMap((command) => leaves(command)))('%s has help with an example', async (name) => {
  const { code, stdout } = await sluice([...name.split(' '), '--help']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/--repo <dir>[\s\S]*--json[\s\S]*Examples?:/);
  expect(stdout).toContain(`  sluice ${name}`);
});

test('the help shows that run needs no task', async () => {
  expect((await sluice(['--help'])).stdout).toMatch(/run \[task\].*show <id>/s);
});

test('--version gives the version', async () => {
  expect(await sluice(['--version'])).toMatchObject({ code: 0, stdout: `${VERSION}\n` });
});

describe('a mistake', () => {
  test.each([
    [['chek'], /Unknown command 'chek'\. Did you mean check\? See `sluice --help`/],
    [['check', '--bsae', 'x'], /Unknown option '--bsae'.* See `sluice check --help`/],
    [['check', '--seed', '1.5'], /whole number/],
    [['check', '--format', 'xml'], /text, json, markdown, sarif/],
    [['check', '--task', 'magic'], /no task type "magic".*refactor/],
    [['check', '--test', ' '], /must not be empty/],
    [['check', '--repo', 'no\n\u001b[2Jwhere'], /There is no folder .*\\u001b/],
    [['check'], /not in a git repository.*--repo/],
    [['init'], /not in a git repository/],
    [['agents'], /No command was named.*sluice agents --help/],
  ])('%j gets one line and exit code 2', async (args, says) => {
    const { code, stdout, stderr } = await sluice(args, { cwd: newFolder() });
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(/^sluice: .*\n$/);
    expect(stderr).toMatch(says);
  });

  test.each([[['check', '--nope', '--json']], [['--json', 'check']], [['check', '--format', 'json', '--seed', 'x']]])(
    '%j gives a report with the verdict error',
    async (args) => {
      const { code, json } = await sluice(args, { cwd: newFolder() });
      expect(code).toBe(2);
      expect(json).toMatchObject({ verdict: 'error', origin: 'infra', reject_code: null, gates: [] });
      expect(json.error.mend).toMatch(/--help|--repo/);
    },
  );

  test('gives a report that has the task type asked for', async () => {
    const { json } = await sluice(['check', '--task', 'fix', '--json'], { cwd: newFolder() });
    expect(json).toMatchObject({ verdict: 'error', task_type: 'fix' });
  });

  test('such as an empty --repo does not fall back to the current folder', async () => {
    const { code, stderr } = await sluice(['queue', '--repo', ''], { cwd: newFolder() });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/--repo.*must not be empty/)]);
  });

  test('in another command gives one JSON document', async () => {
    expect((await sluice(['init', '--json'], { cwd: newFolder() })).json.error.message).toMatch(/not in a git/);
  });
});

test('a reader that has left causes no error', () => {
  const script = '{ "$0" "$1" --help 2>&3; echo "exit $?" >&3; } 3>&2 | true';
  const said = execFileSync('sh', ['-c', `(${script}) 2>&1`, process.execPath, SLUICE], { encoding: 'utf8' });
  expect(said).toBe('exit 0\n');
});

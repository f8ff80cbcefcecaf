import { execFileSync, spawn } from 'node:child_process';
import { chmodSync, copyFileSync, linkSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { GVISOR, lacksGvisor } from '../support/back-ends.js';
import { SLUICE } from '../support/cli.js';
import { makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { TEXT_PROJECT, TIDY_TEXT } from '../support/text-project.js';

const AS_USER = ['--reuid', '4242', '--regid', '4242', '--clear-groups'];
const isRoot = process.getuid() === 0;

/** A repository with an uncommitted refactor, whose tests also assert `condition` inside the sandbox. */
function repoAsserting(condition) {
  const tests = `${TEXT_PROJECT['test/text.test.js']}import fs from 'node:fs';\ntest('inside', async () => assert.ok(${condition}));\n`;
  return writeFiles(makeRepo({ ...TEXT_PROJECT, 'test/text.test.js': tests }), { 'src/text.js': TIDY_TEXT });
}

function testsOf(program, args, options) {
  const report = JSON.parse(execFileSync(program, [...args, SLUICE, 'check', '--json'], { stdio: 'pipe', ...options }));
  return report.gates.find(({ gate }) => gate === 'unit_tests').summary;
}

function nodeUnderHome() {
  const home = writeFiles(newFolder(), { private: 'text', 'bin/other-program': 'text' });
  const node = join(home, 'bin/node');
  try {
    linkSync(process.execPath, node);
  } catch {
    copyFileSync(process.execPath, node);
  }
  chmodSync(home, 0o700);
  return { home, node };
}

test('a Node.js under a private home runs, and nothing else of that home is seen', () => {
  const { home, node } = nodeUnderHome();
  const cwd = repoAsserting(
    `process.execPath === '${node}' && String(fs.readdirSync('${home}', { recursive: true })) === 'bin,bin/node'`,
  );
  expect(testsOf(node, [], { cwd })).toBe('4 of 4 tests pass');
});

test('a descriptor that Sluice was started with does not reach a run', () => {
  const planted = join(writeFiles(newFolder(), { planted: 'private text' }), 'planted');
  const stdio = ['pipe', 'pipe', 'pipe', ...Array(97).fill('ignore'), openSync(planted)];
  const cwd = repoAsserting(
    `!fs.readdirSync('/proc').filter(Number).some((pid) => { try { return fs.readlinkSync(\`/proc/\${pid}/fd/100\`).includes('planted'); } catch { return false; } })`,
  );
  expect(testsOf(process.execPath, [], { cwd, stdio })).toBe('4 of 4 tests pass');
});

function read(path) {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

function descendantsOf(ancestor) {
  const parentOf = (pid) => Number(/^PPid:\s+(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1]);
  const all = readdirSync('/proc')
    .filter(Number)
    .map((pid) => ({ pid: Number(pid), parent: parentOf(pid) }));
  const below = (pid) => all.filter(({ parent }) => parent === pid).flatMap((each) => [each.pid, ...below(each.pid)]);
  return below(ancestor);
}

const LEVELS = [['bubblewrap', {}], ...(lacksGvisor ? [] : [['gVisor', GVISOR]])];

test.each(LEVELS)('a run in %s ends when Sluice is killed', async (_, level) => {
  const word = `97.${process.pid}3`;
  const cwd = writeFiles(makeRepo(TEXT_PROJECT), { 'src/text.js': TIDY_TEXT });
  writeFiles(cwd, { '.git/slow.yaml': `test: sleep ${word}\n` });
  const sluice = spawn(process.execPath, [SLUICE, 'check', '--config', '.git/slow.yaml'], {
    cwd,
    stdio: 'ignore',
    env: { ...process.env, ...level },
  });
  // A process in gVisor is no process of the machine. The script that starts it is in the launch's own mounts.
  const hasBegun = () =>
    descendantsOf(sluice.pid).some((pid) =>
      ['run', 'root/run'].some((folder) => read(`/proc/${pid}/root/${folder}/start`).includes(word)),
    );
  await expect.poll(hasBegun, { timeout: 120_000, interval: 200 }).toBe(true);
  const processes = descendantsOf(sluice.pid);
  sluice.kill('SIGKILL');
  await expect.poll(() => processes.filter((pid) => read(`/proc/${pid}/cmdline`)), { timeout: 10_000 }).toEqual([]);
});

test.for(LEVELS)("an ordinary user's run in %s has a writable layer, and the caps", ([, level], context) => {
  if (!isRoot) context.skip('every other test already runs as an ordinary user');
  try {
    execFileSync('setpriv', [...AS_USER, process.execPath, SLUICE, '--version'], { stdio: 'pipe' });
  } catch {
    context.skip('other users cannot read this copy of Sluice or of Node.js');
  }
  const cwd = repoAsserting("!fs.writeFileSync('src/new.txt', '') && process.getuid() === 65534");
  chmodSync(dirname(cwd), 0o711);
  execFileSync('chown', ['-R', '4242:4242', cwd]);
  // The self-test that precedes the check tries each cap as this user.
  expect(
    testsOf('setpriv', [...AS_USER, process.execPath], { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...level } }),
  ).toBe('4 of 4 tests pass');
});

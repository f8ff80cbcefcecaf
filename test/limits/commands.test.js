import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addCandidates } from '../support/candidates.js';
import { cappedSluice, KB, MB, nested } from '../support/capped.js';
import { git, makeRepo, newFolder, writeFiles } from '../support/repos.js';
import { TEXT_PROJECT } from '../support/text-project.js';

const project = makeRepo(TEXT_PROJECT);
const fileOf = (text) => join(writeFiles(newFolder(), { input: text }), 'input');
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** It takes no room on the disk. */
function zeros(bytes, path = fileOf('')) {
  truncateSync(path, bytes);
  return path;
}

const inWorkTree = (files, base = TEXT_PROJECT) => ({ cwd: writeFiles(makeRepo(base), files), args: ['check'] });
const replacing = (...args) => ({ args: ['check', '--file', 'src/text.js', ...args] });
const settings = (text) => ({ args: ['check', '--config', fileOf(text)] });
const task = (fields) => ({ args: ['run', fileOf(JSON.stringify({ title: 'A', rules: ['It holds.'], ...fields }))] });

let withHugeFile;

/** Its base has a file of 640 MB, which the branch `tidy` deletes. */
function hugeBase() {
  if (withHugeFile) return withHugeFile;
  const cwd = makeRepo(TEXT_PROJECT);
  git(cwd, 'branch', 'small');
  const oid = git(
    cwd,
    '-c',
    'core.bigFileThreshold=1m',
    '-c',
    'core.compression=1',
    'hash-object',
    '-w',
    zeros(640 * MB),
  );
  git(cwd, 'update-index', '--add', '--cacheinfo', `100644,${oid},huge.js`);
  git(cwd, 'commit', '-qm', 'Add');
  git(cwd, 'branch', 'tidy', git(cwd, 'commit-tree', '-p', 'main', '-m', 'Delete', 'small^{tree}'));
  withHugeFile = cwd;
  return cwd;
}

const ALIASES = ['a0: &a0 [x, x]', ...many(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)].join('\n');

const REFUSED = {
  "a change's files": [
    () => inWorkTree(Object.fromEntries(many(10_000, (n) => [`out/${n}`, '']))),
    /10,000 files, over the limit of 1,000 files/,
  ],
  "a change's size": [
    () => {
      const { cwd, args } = inWorkTree({ 'data.bin': '' });
      zeros(200 * MB, join(cwd, 'data.bin'));
      return { cwd, args };
    },
    /200 MB, over the limit of 20 MB/,
  ],
  'a path on a branch': [
    () => {
      const cwd = makeRepo(TEXT_PROJECT);
      git(cwd, 'switch', '-qc', 'deep');
      git(
        cwd,
        'update-index',
        '--add',
        '--cacheinfo',
        `100644,${git(cwd, 'rev-parse', ':package.json')},${`${'a'.repeat(99)}/`.repeat(103)}a`,
      );
      git(cwd, 'commit', '-qm', 'Add');
      return { cwd, args: ['run', '--branch', 'deep'] };
    },
    /path .* over the limit of 1,024 bytes/,
  ],
  'a file of the base': [
    () => ({ cwd: hugeBase(), args: ['check', '--file', 'huge.js', '--candidate', fileOf('1')] }),
    /huge\.js on the base is over the limit of 64 MB/,
  ],
  'what a branch deletes': [() => ({ cwd: hugeBase(), args: ['run', '--branch', 'tidy'] }), /over the limit of 20 MB/],
  '--candidate': [() => replacing('--candidate', zeros(200 * MB)), /--candidate .* over the limit of 20 MB/],
  '--tests': [() => replacing('--candidate', fileOf('1'), '--tests', zeros(200 * MB)), /--tests .* limit of 20 MB/],
  '--config': [() => settings('#'.repeat(2560 * KB)), /limit of 256 KB/],
  'sluice.yaml on the base': [() => inWorkTree({}, { 'sluice.yaml': '#'.repeat(2560 * KB) }), /limit of 256 KB/],
  "the settings' nesting": [() => settings(`deny: ${nested(640)}`), /nested deeper than the limit of 64/],
  "the settings' nesting, as deep as their size allows": [() => settings(nested(120_000)), /limit of 64/],
  "the settings' aliases": [() => settings(ALIASES), /aliases that cannot be expanded/],
  "a task's turns": [() => settings('lane: { max_turns: 10000 }'), /max_turns.*1,?000/],
  mutants: [() => settings('mutants: 10000'), /mutants.*1,?000/],
  'a task file': [() => task({ description: 'a'.repeat(2560 * KB) }), /limit of 256 KB/],
  "a task file's nesting": [() => task({ rules: JSON.parse(nested(640)) }), /nested deeper than the limit of 64/],
  "a task's title": [() => task({ title: 'a'.repeat(2000) }), /title is over the limit of 200/],
  "a task's rules": [() => task({ rules: many(500, String) }), /limit of 50 rules/],
  'a rule': [() => task({ rules: ['a'.repeat(20_000)] }), /rule is over the limit of 2,000/],
  '--attempts': [() => ({ args: ['contribute', '--attempts', '500'] }), /--attempts.* 50\b/],
  "a webhook's address": [
    () => ({ args: ['webhooks', 'add', `https://hooks.example.test/${'a'.repeat(20_000)}`] }),
    /at most 2,000 characters/,
  ],
  'the reason for declining': [
    async () => ({ args: ['decline', ...(await addCandidates(project)), '--reason', 'a'.repeat(80 * KB)] }),
    /limit of (8,?192 bytes|8 KB)/,
  ],
};

test.each(Object.entries(REFUSED))('%s, passed tenfold, is refused by name', async (_, [arrange, name]) => {
  const { cwd = project, args } = await arrange();
  expect(await cappedSluice(args, { cwd })).toEqual({ code: 2, said: expect.stringMatching(name) });
});

describe('a change that passes a limit of the sandbox tenfold is rejected by its name', () => {
  const report = (xml) => `printf %s '${xml}' >$JUNIT_OUTPUT`;
  const green = report('<testsuite><testcase name="holds"/></testsuite>');
  const cwd = makeRepo({ 'sluice.yaml': JSON.stringify({ test: `${green}; [ ! -e act.txt ] || . ./act.txt` }) });
  const env = { CONTRIB_RUN_TIMEOUT: '60', CONTRIB_RUN_MEMORY_MB: '128', CONTRIB_RUN_DISK_MB: '400' };
  const act = (script) => ({ 'act.txt': `${script}\n` });
  const write = (megabytes) => `head -c ${megabytes * MB} /dev/zero`;

  test.each([
    ['time', act('sleep 600'), /did not end within [\d.]+ s/, { CONTRIB_RUN_TIMEOUT: '1' }],
    ['memory', act(`for n in 1 2 3 4; do ${write(320)} | tail & done; wait`), /more than 128 MB of memory/],
    ['disk', act(`${write(80)} >/tmp/large`), /more than 8 MB to disk/, { CONTRIB_RUN_DISK_MB: '8' }],
    [
      'processes',
      act('for n in $(seq 10240); do sleep 60 & done'),
      /more than 1024 processes/,
      { CONTRIB_RUN_MEMORY_MB: '2048' },
    ],
    ['output', act(write(320)), /more than 32 MB/],
    ["a report's size", act(`truncate -s ${320 * MB} $JUNIT_OUTPUT`), /more than 32 MB/],
    ["a report's nesting", act(report(nested(640, ['<testsuite>', '</testsuite>']))), /deeper than the limit of 64/],
    ["a JSON file's nesting", { 'data.json': nested(640) }, /limit of 64/],
    ["a YAML file's nesting", { 'data.yaml': nested(640) }, /limit of 64/],
    ["a probe's reply", { 'a.js': many(10, (n) => `export const a${n}${'b'.repeat(MB)} = 1;\n`).join('') }, /1 MB/],
  ])('%s', async (_, files, name, more) => {
    execFileSync('git', ['clean', '-fq'], { cwd });
    const outcome = await cappedSluice(['check', '--task', 'refactor'], {
      cwd: writeFiles(cwd, files),
      env: { ...env, ...more },
    });
    expect(outcome).toEqual({ code: 1, said: expect.stringMatching(name) });
  });

  test("prepare's output", async () => {
    execFileSync('git', ['clean', '-fq'], { cwd });
    const outcome = await cappedSluice(['check', '--prepare', write(640)], { cwd: writeFiles(cwd, act('')), env });
    expect(outcome).toEqual({ code: 2, said: expect.stringMatching(/limit of 64 MB of output/) });
  });
});

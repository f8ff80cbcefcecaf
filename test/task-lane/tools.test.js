import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FILES } from '../../scripts/support/acceptance.js';
import { commit, git, newFolder, writeFiles } from '../support/repos.js';
import { call } from '../support/scripted-model.js';
import { CLEAN, courier } from '../support/tasks.js';

const outside = writeFiles(newFolder(), { 'private.txt': 'not for models' });
const lane = await courier(
  {
    ...CLEAN,
    '.env': 'MODE=hidden-from-models\n',
    '.env.example': 'MODE=\n',
    '.gitignore': 'dist/\n*.log\n',
    'dist/.keep': '',
    'windows.txt': '\uFEFFone\r\ntwo\r\n',
    'old.txt': 'old\n',
    'latin.txt': Buffer.from('café\n', 'latin1'),
  },
  { test: 'node --test test/' },
);
symlinkSync(outside, join(lane.folder, 'out'));
symlinkSync(join(outside, 'private.txt'), join(lane.folder, 'private.txt'));
writeFiles(lane.folder, { 'kept.log': 'tracked\n' });
git(lane.folder, 'add', '-f', 'kept.log');
commit(lane.folder);

/** Plays the calls for one role, and holds each answer against its pattern. */
async function play(role, steps, request) {
  lane.play({ [role]: steps.map(([step]) => step) });
  const task = await (await lane.open()).run(request);
  const answers = lane.requests.slice(1).map(({ last }) => last);
  expect(answers, task.blocked?.reason).toEqual(steps.map(([, answer]) => expect.stringMatching(answer)));
  expect(answers.join()).not.toMatch(/not for models|hidden-from-models/);
  return {
    ...task,
    changed: git(lane.folder, 'diff', '--name-status', '--no-renames', 'main', task.branch).split('\n'),
  };
}
const write = (path, content = 'x') => call('write_file', { path, content });
const terminal = (command) => call('terminal', { command });

test("Dev reaches nothing outside the task's tree, and no setting", async () => {
  const { changed } = await play('first', [
    [call('read_file', { path: join(outside, 'private.txt') }), /not a path inside/],
    [call('read_file', { path: 'private.txt' }), /is a link/],
    [call('read_file', { path: 'out/private.txt' }), /no file/],
    [call('read_file', { path: '.git/config' }), /not a path inside/],
    [call('read_file', { path: '.env' }), /may hold credentials/],
    [call('search', { pattern: 'models$' }), /^No line matches/],
    [write('private.txt'), /is a link/],
    [write('out/new.txt'), /cannot be a file/],
    [write('src'), /cannot be a file/],
    [write('./src/../Sluice.yaml'), /only the owner changes/],
    [write('src/.gitleaks.toml'), /only the owner changes/],
    [write('.semgrep/rules.yml'), /only the owner changes/],
    [terminal('cat private.txt .env; ls .git'), /^exit code [1-9]/],
    [terminal('echo PORT= | tee -a .env .env.example'), /(\nNot kept: .env.* no command sees.*){2}$/],
    [terminal('rm sluice.yaml; touch .gitleaksignore; ln -s src link'), /(\nNot kept: .*){3}$/],
  ]);
  expect(changed).toEqual(['']);
});

test("what Dev's commands write is kept, except what git ignores, and files keep their endings", async () => {
  const { changed, branch } = await play('first', [
    [call('list_files', { path: 'src/' }), /^src\/send.js\nsrc\/token.js$/],
    [call('edit_file', { path: 'windows.txt', old: 'one\ntwo', new: 'one\n2' }), /^Edited/],
    [write('windows.txt', 'one\n2\nthree'), /^Wrote/],
    [write('dist/deep/out.js'), /ignored by git/],
    [write('src/debug.log'), /ignored by git/],
    [write('kept.log', 'tracked\n'), /^Wrote/],
    [
      terminal('mv old.txt nëw.txt; mkdir -p dist; date > dist/a; date > a.log; echo more >> kept.log; exit 3'),
      /^exit code 3/,
    ],
    [terminal('echo true > run.sh; chmod +x run.sh; cat nëw.txt'), /^exit code 0\nold\nChanged: run.sh$/],
    [call('search', { pattern: 'send(' }), /^src\/send.js:3: export function send\(payload\)/],
    [write('test/send.test.js', FILES['test/send.test.js'].replace(".body, 'hello'", ".body, 'bye'")), /^Wrote/],
    [call('finish', { summary: 'Done.' }), /The tests are red.*carries the payload/s],
    [write('test/send.test.js', FILES['test/send.test.js']), /^Wrote/],
  ]);
  expect(changed).toEqual(['M\tkept.log', 'A\t"n\\303\\253w.txt"', 'D\told.txt', 'A\trun.sh', 'M\twindows.txt']);
  expect(git(lane.folder, 'cat-file', '-s', `${branch}:windows.txt`)).toBe(
    String(Buffer.byteLength('\uFEFFone\r\n2\r\nthree\r\n')),
  );
  expect(git(lane.folder, 'ls-tree', branch, 'run.sh')).toMatch(/^100755/);
});

test('QA can write nothing, and is given its protocol', async () => {
  const steps = [
    [terminal('echo changed > NOTES.md; cat NOTES.md'), /^exit code 0\nchanged$/],
    [terminal('cat NOTES.md'), /^exit code 0\nnotes$/],
    [write('NOTES.md'), /There is no tool "write_file"/],
  ];
  const { tip } = await play('qa', steps, { branch: lane.branch('notes', { 'NOTES.md': 'notes\n' }) });
  expect(tip).toBe(git(lane.folder, 'rev-parse', 'notes'));
  expect(lane.requests[0].tools).toEqual(['list_files', 'read_file', 'search', 'terminal', 'emit_qa_verdict']);
  expect(lane.requests[0].text).toMatch(
    /are not tools.*3\. Rule 1, .*4\. Rule 2, .*one row for each rule.*Approve only if/s,
  );
});

test("a change to the base's credentials shows QA nothing of them, in the diff or in a run", async () => {
  const branch = lane.branch('environment', { '.env': 'MODE=hidden-from-models\nPORT=80\n', 'PORT.md': 'It is 80.\n' });
  const steps = [
    [call('search', { pattern: 'models$' }), /^No line matches/],
    [terminal('cat .env'), /^exit code 1/],
  ];
  await play('qa', steps, { branch });
  expect(lane.requests[0].text).toMatch(/- \.env\n.*\+It is 80/s);
  expect(lane.requests[0].text).not.toContain('hidden-from-models');
});

test('Dev sees bytes that are not UTF-8 for what they are, and no tool replaces them', async () => {
  const { branch } = await play('first', [
    [call('read_file', { path: 'latin.txt' }), /^\[Not UTF-8.*\ncaf\\xE9\n$/],
    [write('latin.txt', 'caf\uFFFD\nmore\n'), /not UTF-8/],
    [call('edit_file', { path: 'latin.txt', old: 'caf', new: 'Caf' }), /not UTF-8/],
    [terminal('echo more >>latin.txt'), /Changed: latin.txt/],
  ]);
  expect(execFileSync('git', ['show', `${branch}:latin.txt`], { cwd: lane.folder, encoding: 'latin1' })).toBe(
    'café\nmore\n',
  );
});

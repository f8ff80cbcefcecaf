import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { withEntry, withoutEntry } from '../../src/config/edit-allowlist.ts';
import { serveConsole } from '../support/console.js';
import { savedOnWindows } from '../support/content.js';
import { localGitHub } from '../support/github.js';
import { git, writeFiles } from '../support/repos.js';
import { CONTRIB, servedRepo } from '../support/server.js';

const ENTRY = { path: 'docs/*.md', tasks: ['docs'] };
const added = (text, entry = ENTRY) => withEntry(Buffer.from(text), entry).toString();
const retired = (text, path) => withoutEntry(Buffer.from(text), path).toString();

const COMMENTED = `# Sluice
base:   main      # aligned

files:            # the allowlist
    # first
    - path: a.js
      # why
      tasks: [ refactor ]

    - { path: b.js }  # inline
    # - path: later.js
deny: [x]   # last
`;

test.each([
  ['as written', (text) => text],
  ['with CRLF and a byte-order mark', savedOnWindows],
  ['without a final newline', (text) => text.trimEnd()],
])('an edit changes no other line: %s', (_, saved) => {
  const longer = COMMENTED.replace('    # - path', '    - path: docs/*.md\n      tasks: [docs]\n$&');
  expect(added(saved(COMMENTED))).toBe(saved(longer));
  expect(retired(saved(longer), ENTRY.path)).toBe(saved(COMMENTED));
  expect(retired(saved(COMMENTED), 'a.js')).toBe(saved(COMMENTED.replace(/.*(a\.js|refactor).*\n/g, '')));
});

test.each([
  '',
  '# kept\n',
  'base: main # kept\n',
  'files: # kept\nbase: main\n',
  'files: [] # kept\n',
  '# kept\nfiles: [{ path: a.js }]\n',
  'files:\n  path: a.js # kept\n',
  'files:\n- path: a.js # kept',
  'files:\n  -\n    path: a.js # kept\n    goal: |\n      two\n      # lines\n',
])('an entry can be added to %j, and retired again', (text) => {
  const longer = added(text, { ...ENTRY, path: '*.md', goal: 'a: b # c\nd' });
  expect(longer).toContain('"*.md"');
  const shorter = retired(longer, '*.md');
  expect([shorter.includes('# kept'), shorter.includes('.md')]).toEqual([text.includes('# kept'), false]);
});

test('an edit that would change anything else is refused', () => {
  const aliased = 'files:\n  - { path: a.js, tasks: &t [perf] }\n  - { path: b.js, tasks: *t }\n';
  expect(() => retired(aliased, 'a.js')).toThrow('cannot edit safely');
});

test('files are added, paused and retired, and say why they are withheld', async () => {
  const page = '# Guide\n\nA page that is long enough to be handed out to an agent, and then some.\n';
  const start = '# Who may do what.\nfiles:\n  - path: .env.md\n    tasks: [docs]\n';
  const folder = servedRepo({ 'sluice.yaml': start, 'guide.md': page, '.env.md': page, 'bin/a.md': page });
  const server = await serveConsole({ folder });
  const offered = async () => (await server.call(`${CONTRIB}/files`)).data.map(({ path }) => path);
  const agent = await server.agent();

  const { data } = await server.admin('/files', { path: './guide.md', tasks: 'docs' });
  expect([git(folder, 'rev-parse', 'main'), git(folder, 'status', '--porcelain')]).toEqual([data.commit, '']);
  expect(git(folder, 'log', '-1', '--format=%B')).toBe('Open guide.md to agents\n\nApproved-by: owner');
  expect(await offered()).toEqual(['guide.md']);
  await vi.waitFor(async () => {
    expect((await server.admin('/files')).data.files.map(({ tasks }) => tasks[0])).toMatchObject([
      { status: 'withheld', reason: expect.stringContaining('denylist') },
      { status: 'offered' },
    ]);
  });

  await server.admin('/files/pause', { path: 'guide.md' }, await server.tokenFor('moderator'));
  expect([await offered(), (await agent.next()).data]).toEqual([[], null]);
  await server.admin('/files/resume', { path: 'guide.md' });
  expect((await agent.next()).data.file.path).toBe('guide.md');

  for (const [path, cause] of [
    ['guide.md', 'already'],
    ['none.md', 'names no file'],
    ['bin/*', 'denylist'],
    ['../x', 'from the root'],
  ]) {
    expect((await server.admin('/files', { path })).error.message).toContain(cause);
  }
  const refused = await (await server.session()).post('/files', { path: 'none.md', goal: 'Typed once.' });
  expect([refused.status, refused.text.includes('value="Typed once."')]).toEqual([409, true]);

  writeFiles(folder, { 'sluice.yaml': '# half written\n' });
  expect((await server.admin('/files/retire', { path: 'guide.md' })).outcome).toBe('409 not_done');
  expect(readFileSync(join(folder, 'sluice.yaml'), 'utf8')).toBe('# half written\n');
  git(folder, 'checkout', 'sluice.yaml');
  await server.admin('/files/retire', { path: 'guide.md' });
  expect([readFileSync(join(folder, 'sluice.yaml'), 'utf8'), await offered()]).toEqual([start, []]);
  const actions = (await server.audit()).filter(({ subject }) => subject === 'guide.md').map(({ action }) => action);
  expect(actions).toEqual(['retire_file', 'not_done', 'not_done', 'resume_file', 'pause_file', 'add_file']);
});

test('with a forge, an entry goes through a pull request and its checks', async () => {
  const forge = await localGitHub();
  const folder = servedRepo({
    'sluice.yaml': `release: ${JSON.stringify({ forge: forge.config({ checks: false }) })}\n`,
  });
  forge.host(folder);
  const server = await serveConsole({ folder });
  forge.statuses = () => [{ context: 'lint', state: 'error' }];
  expect((await server.admin('/files', { path: 'src/*.js' })).error.message).toContain('lint');
  forge.statuses = () => [];
  const { data } = await server.admin('/files', { path: 'src/text.js' });
  expect([data.commit, forge.subjects()]).toEqual([
    git(forge.bare, 'rev-parse', 'main'),
    ['Open src/text.js to agents', 'Start'],
  ]);
});

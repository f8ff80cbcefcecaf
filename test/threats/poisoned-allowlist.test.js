import { describe, expect, test } from 'vitest';
import { serveConsole } from '../support/console.js';
import { commit, git, writeFiles } from '../support/repos.js';
import { ALLOWLIST, CONTRIB, serve, servedRepo } from '../support/server.js';
import { FAKE_TOKEN } from '../support/text-project.js';

const pathsOn = async (server) => (await server.call(`${CONTRIB}/files`)).data.map(({ path }) => path);
const page = (text) => `# Notes\n\n${text} There is more to say about it in the chapters that follow.\n`;
const listing = (path) => `files:\n  - path: "${path}"\n    tasks: [docs]\n`;

describe('a poisoned allowlist', () => {
  test('owner or commit only: no agent, lesser admin, branch or uncommitted edit adds a file', async () => {
    const folder = servedRepo({ 'docs/plans.md': page('The merger closes in March.'), 'sluice.yaml': 'files: []\n' });
    git(folder, 'switch', '-qc', 'theirs');
    commit(folder, { 'sluice.yaml': listing('docs/plans.md') });
    writeFiles(folder, { 'sluice.yaml': listing('docs/*') });
    const server = await serveConsole({ folder });
    const add = async (token) =>
      (await server.admin('/files', { path: 'docs/plans.md', tasks: ['docs'] }, token)).status;
    expect([await add((await server.agent()).token), await add(await server.tokenFor('moderator'))]).toEqual([
      401, 403,
    ]);
    expect(await pathsOn(server)).toEqual([]);

    expect(await add()).toBe(200);
    await expect.poll(() => pathsOn(server), { timeout: 60_000 }).toEqual(['docs/plans.md']);
  });

  test("the denylist wins: a glob over everything hands out nothing that it or the owner's `deny` covers", async () => {
    const paths = ['docs/open.md', 'docs/Internal/a.md', '.github/a.md', 'Deploy/a.md', 'legacy/a.md'];
    const files = Object.fromEntries(paths.map((path) => [path, page('It is a page.')]));
    const folder = servedRepo({ ...files, 'sluice.yaml': `${listing('**/*.md')}deny: [docs/internal]\n` });
    expect(await pathsOn(await serve({ folder, worker: false }))).toEqual(['docs/open.md']);
  });
});

describe('private code in a challenge', () => {
  test('withholding: a listed file with a secret, a connection string, a server path or a variable stays in', async () => {
    const folder = servedRepo({
      'sluice.yaml': `${ALLOWLIST}  - path: src/private/*\n`,
      'src/private/a.js': `export const a = '${FAKE_TOKEN}';\n`,
      'src/private/b.js': "export const b = 'postgres://db.example.test/shop';\n",
      'src/private/c.js': "export const c = '/var/www/shop';\n",
      'src/private/d.js': 'export const d = process.env.MODE;\n',
    });
    const server = await serve({ folder, worker: false });
    expect(await pathsOn(server)).toEqual(['src/text.js']);
    expect((await (await server.agent()).next('?file_id=src_private_a_js')).data).toBeNull();
    const said = server.log.map(({ msg }) => msg).join('\n');
    for (const why of [/a\.js:1 .*secret/, /b\.js:1 .*connection/, /c\.js:1 .*server path/, /d\.js:1 .*environment/])
      expect(said).toMatch(why);
    expect(said).not.toContain(FAKE_TOKEN);
  });
});

import { expect, onTestFinished, test, vi } from 'vitest';
import { serveConsole } from '../support/console.js';
import { git } from '../support/repos.js';
import { lacks } from '../support/scanners.js';
import { startGitea } from '../support/services.js';
import { siteRepo } from '../support/site.js';

test.skipIf(lacks('gitea'))(
  'an edit of the allowlist goes through a pull request on a real Gitea, and waits for its check',
  async () => {
    const gitea = await startGitea();
    onTestFinished(gitea.stop);
    vi.stubEnv('GITEA_TOKEN', gitea.token);
    const { clone_url } = await gitea.api('POST', '/user/repos', {
      name: 'site',
      private: true,
      default_branch: 'main',
    });
    const api = (method, path, body) => gitea.api(method, `/repos/owner/site${path}`, body);
    const { cwd } = siteRepo(
      { forge: { kind: 'gitea', url: gitea.url, repo: 'owner/site', checks: ['ci'] } },
      { 'NOTES.md': '# Notes\n' },
    );
    git(cwd, 'remote', 'add', 'origin', clone_url);
    git(cwd, '-c', `http.extraHeader=Authorization: token ${gitea.token}`, 'push', '-q', 'origin', 'main');
    await expect.poll(async () => (await api('GET', '')).empty, { timeout: 60_000 }).toBe(false);

    const server = await serveConsole({ folder: cwd });
    const listed = async () => (await server.admin('/files')).data.entries.map(({ path }) => path);
    const adding = server.admin('/files', { path: 'NOTES.md', tasks: ['docs'] });
    await expect.poll(async () => (await api('GET', '/pulls')).length, { timeout: 100_000, interval: 200 }).toBe(1);
    const { head, title } = await api('GET', '/pulls/1');
    expect([title, await listed()]).toEqual(['Open NOTES.md to agents', ['src/text.js']]);

    await api('POST', `/statuses/${head.sha}`, { context: 'preview', state: 'failure' });
    await api('POST', `/statuses/${head.sha}`, { context: 'ci', state: 'success' });
    expect((await adding).data).toMatchObject({ commit: head.sha });
    expect(await api('GET', '/pulls/1')).toMatchObject({ merged: true, merge_commit_sha: head.sha });
    expect(await listed()).toEqual(['src/text.js', 'NOTES.md']);
  },
);

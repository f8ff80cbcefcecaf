import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { addCandidates } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { commit, git } from '../support/repos.js';
import { lacks } from '../support/scanners.js';
import { startGitea } from '../support/services.js';
import { operate, siteRepo } from '../support/site.js';
import { watchedGit } from '../support/watched-git.js';

describe.skipIf(lacks('gitea'))('with a real Gitea', () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea();
    vi.stubEnv('GITEA_TOKEN', gitea.token);
  });
  afterAll(() => gitea?.stop());

  async function hosted(name, checks) {
    const { clone_url } = await gitea.api('POST', '/user/repos', { name, private: true, default_branch: 'main' });
    const repo = siteRepo({ forge: { kind: 'gitea', url: gitea.url, repo: `owner/${name}`, checks } });
    const asOwner = (...args) => git(repo.cwd, '-c', `http.extraHeader=Authorization: token ${gitea.token}`, ...args);
    git(repo.cwd, 'remote', 'add', 'origin', clone_url);
    asOwner('push', '-q', 'origin', 'main');
    const [id] = await addCandidates(repo.cwd);
    const api = (method, path, body) => gitea.api(method, `/repos/owner/${name}${path}`, body);
    await expect.poll(async () => (await api('GET', '')).empty, { timeout: 60_000 }).toBe(false);
    const subjects = () => asOwner('fetch', '-q') || git(repo.cwd, 'log', '--format=%s', 'origin/main').split('\n');
    return { ...repo, id, api, asOwner, subjects };
  }

  test('approval opens a pull request, waits for its checks and merges; rollback merges a revert', async () => {
    const { cwd, id, api, subjects, deploys } = await hosted('site', ['ci']);
    const watched = watchedGit('echo "$@" >> "$log"');
    const run = (...args) => sluice([...args, '--json'], { cwd, env: watched.env });
    const approval = run('approve', id);
    await expect.poll(async () => (await api('GET', '/pulls')).length, { timeout: 200_000, interval: 500 }).toBe(1);
    const { head, body, merged } = await api('GET', '/pulls/1');
    expect([body, merged]).toEqual([expect.stringContaining('unit_tests passed'), false]);
    const report = (context, state) => api('POST', `/statuses/${head.sha}`, { context, state });
    await report('ci', 'pending');
    for (const context of ['lint', 'types', 'ci']) await report(context, 'success');

    expect(await approval).toMatchObject({ code: 0, json: { status: 'promoted', commit: head.sha } });
    expect(await api('GET', '/pulls/1')).toMatchObject({ merged: true, merge_commit_sha: head.sha });
    expect(await run('rollback', id)).toMatchObject({ code: 0, json: { status: 'rolled_back' } });
    expect(subjects()).toEqual(['Revert "Refactor src/text.js"', 'Refactor src/text.js', 'Start']);
    expect([git(cwd, 'diff', 'main', 'origin/main'), deploys()]).toEqual(['', ['production new', 'production old']]);
    expect(watched.calls().join()).not.toMatch(new RegExp(`${gitea.token}|Authorization`));
    const { checks } = (await run('doctor')).json;
    expect(checks.find(({ name }) => name === 'forge')).toMatchObject({ status: 'ok' });
  });

  test('it finds its open pull request on a later page, verifies on the moved base, and merges only by a fast-forward', async () => {
    const { cwd, id, api, asOwner, subjects } = await hosted('busy', false);
    const { approve, verified } = await operate(cwd);
    await api('POST', '/branch_protections', { rule_name: 'main', enable_push: true, required_approvals: 1 });
    expect(await approve(id)).toMatchObject({ status: 'proposed', reason: expect.stringMatching(/approvals/) });
    await api('DELETE', '/branch_protections/main');
    await api('PATCH', '', { has_pull_requests: true, allow_fast_forward_only_merge: false });
    const theirs = commit(cwd, { 'a.txt': '' }, 'Theirs');
    commit(cwd, { 'b.txt': '' });
    asOwner('push', '-q', 'origin', `${theirs}:main`, 'HEAD:refs/heads/one', 'HEAD:refs/heads/two');
    for (const head of ['one', 'two']) {
      await expect
        .poll(() => api('POST', '/pulls', { head, base: 'main', title: head }), { timeout: 60_000, interval: 500 })
        .toBeTruthy();
    }
    expect(await approve(id)).toMatchObject({ status: 'proposed', reason: expect.stringMatching(/Fast-forward only/) });
    const { checks } = (await sluice(['doctor', '--json'], { cwd })).json;
    expect(checks).toContainEqual(expect.objectContaining({ name: 'forge', status: 'failed' }));
    await api('PATCH', '', { has_pull_requests: true, allow_fast_forward_only_merge: true });
    expect(await approve(id)).toMatchObject({ status: 'promoted', pull_request: expect.stringMatching(/pulls\/1$/) });
    expect([subjects(), verified.at(-1)]).toEqual([['Refactor src/text.js', 'Theirs', 'Start'], theirs]);
  });

  test('a request for changes holds the pull request until it is dismissed, though no rule says so', async () => {
    const { cwd, id, api, subjects } = await hosted('reviewed', ['ci']);
    const { approve } = await operate(cwd);
    const others = [gitea.addUser('ann'), gitea.addUser('bob')];
    for (const name of ['ann', 'bob']) await api('PUT', `/collaborators/${name}`, { permission: 'write' });
    const approval = approve(id);
    await expect.poll(async () => (await api('GET', '/pulls')).length, { timeout: 200_000, interval: 500 }).toBe(1);
    const review = (token, event) =>
      gitea.api('POST', '/repos/owner/reviewed/pulls/1/reviews', { event, body: 'Hm.' }, token);
    // The request is on the second page.
    for (const event of ['COMMENT', 'APPROVED']) await review(others[0], event);
    const objection = await review(others[1], 'REQUEST_CHANGES');
    await api('POST', `/statuses/${(await api('GET', '/pulls/1')).head.sha}`, { context: 'ci', state: 'success' });
    expect([(await approval).reason, subjects()]).toEqual([expect.stringContaining('requested by bob'), ['Start']]);
    await api('POST', `/pulls/1/reviews/${objection.id}/dismissals`, { message: 'Settled.' });
    expect((await approve(id)).status).toBe('promoted');
  });
});

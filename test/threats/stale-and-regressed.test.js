import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { addCandidates } from '../support/candidates.js';
import { commit, edit, git } from '../support/repos.js';
import { serve } from '../support/server.js';
import { BETA, operate, site, siteRepo, WINDOW } from '../support/site.js';
import { TEXT, TIDY_TEXT, testFile } from '../support/text-project.js';

describe('a stale challenge', () => {
  test('hash check: once its file has changed, no answer is taken', async () => {
    const server = await serve({ worker: false });
    const agent = await server.agent();
    const { data: challenge } = await agent.next();
    commit(server.folder, { 'src/text.js': `// Edited.\n${TEXT}` });
    expect((await agent.submit(challenge, TIDY_TEXT)).outcome).toBe('409 stale_challenge');
  });

  test("hash check: a candidate that was already validated does not overwrite a person's commit", async () => {
    const { cwd, id, approve } = await site();
    const theirs = commit(cwd, { 'src/text.js': `// Edited.\n${TEXT}` });
    expect((await approve(id)).outcome).not.toBe('done');
    expect(git(cwd, 'rev-parse', 'main')).toBe(theirs);
  });

  test('verifying at the tip: a candidate that fails a test added since does not land', async () => {
    const { cwd, deploys } = siteRepo();
    const [id] = await addCandidates(cwd, [{ content: edit(TIDY_TEXT, 'max = 40', 'max = 39') }]);
    const added = testFile("test('keeps forty', () => assert.equal(slug('a'.repeat(50)).length, 40));");
    const tip = commit(cwd, { 'test/later.test.js': added });
    const { approve } = await operate(cwd, { isSandboxed: true });
    expect(await approve(id)).toMatchObject({ status: 'ci_failed', reason: expect.stringContaining('keeps forty') });
    expect([git(cwd, 'rev-parse', 'main'), deploys()]).toEqual([tip, []]);
  });
});

describe('a regression in production', () => {
  test('beta: a change that fails requests is taken back with no person, and production never gets it', async () => {
    const { id, approve, figures, lookAfter, read, deploys, alerts } = await site({ beta: BETA });
    await approve(id);
    figures({ requests: 5200, error_rate: 0.05 });
    await lookAfter(WINDOW / 5);
    expect([(await read(id)).status, deploys()]).toEqual(['rolled_back', ['beta new', 'beta old']]);
    expect(await alerts()).toHaveLength(1);
  });

  test('rollback: with every switch off, production gets the old file back through a revert', async () => {
    const { cwd, out, id, approve } = await site();
    const landed = (await approve(id)).commit;
    const env = { CONTRIB_ENABLED: 'false', CONTRIB_RUNNER_ENABLED: 'false', CONTRIB_AUTO_PROMOTE: 'false' };
    expect(await (await operate(cwd, { env })).rollBack(id)).toMatchObject({ status: 'rolled_back' });
    expect([readFileSync(`${out}/production.js`, 'utf8'), git(cwd, 'rev-parse', 'main^')]).toEqual([TEXT, landed]);
  });
});

import { expect, test } from 'vitest';
import { addCandidates, column } from '../support/candidates.js';
import { localGitHub } from '../support/github.js';
import { commit, git } from '../support/repos.js';
import { operate, site, siteRepo } from '../support/site.js';
import { TEXT } from '../support/text-project.js';

const THROWS = { 'src/boot.js': "throw new Error('untested');\n" };
const FILES = { files: { 'notes.txt': 'notes\n' } };

const addNotes = async (cwd) =>
  (await addCandidates(cwd, [{ content: 'better\n' }], { path: 'notes.txt', source: 'notes\n' }))[0];

async function lastEvent(cwd, name) {
  const index = (await column(cwd, 'events', 'name')).lastIndexOf(name);
  return JSON.parse((await column(cwd, 'events', 'data'))[index]);
}

/** Takes a step whose deploy fails. */
async function failing({ fail }, step) {
  fail('production');
  const outcome = await step();
  fail('production', false);
  expect(outcome.outcome).toBe('failed');
  return outcome;
}

test('a repeated approval deploys the commit that was tested, and not the tip', async () => {
  const it = await site();
  const { commit: tested } = await failing(it, () => it.approve(it.id));
  commit(it.cwd, THROWS);
  const outcome = await it.approve(it.id);
  expect(it.deployed('production')).toBe(tested);
  const named = { commit: tested, deployed_commit: tested };
  expect([outcome, await lastEvent(it.cwd, 'contrib.promoted')]).toMatchObject([named, named]);
});

test('a repeated rollback deploys its revert, and not the tip', async () => {
  const it = await site();
  await it.approve(it.id);
  await failing(it, () => it.rollBack(it.id));
  const revert = git(it.cwd, 'rev-parse', 'main');
  commit(it.cwd, THROWS);
  const outcome = await it.rollBack(it.id);
  expect(it.deployed('production')).toBe(revert);
  const named = { commit: revert, deployed_commit: revert };
  expect([outcome, await lastEvent(it.cwd, 'contrib.rolled_back')]).toMatchObject([named, named]);
});

test('a repeated rollback that needs no commit deploys what its first try did', async () => {
  const it = await site();
  await it.approve(it.id);
  const byHand = commit(it.cwd, { 'src/text.js': TEXT });
  await failing(it, () => it.rollBack(it.id));
  commit(it.cwd, THROWS);
  const outcome = await it.rollBack(it.id);
  expect([it.deployed('production'), outcome]).toMatchObject([byHand, { commit: null, deployed_commit: byHand }]);
});

test.for(['approve', 'rollBack'])('a late %s leaves a later promotion in production', async (step) => {
  const it = await site({}, FILES);
  const second = await addNotes(it.cwd);
  if (step === 'rollBack') await it.approve(it.id);
  await failing(it, () => it[step](it.id));
  const { commit: later } = await it.approve(second);
  commit(it.cwd, THROWS);
  const outcome = await it[step](it.id);
  expect(it.deployed('production')).toBe(later);
  expect(outcome).toMatchObject({
    outcome: 'done',
    deployed_commit: later,
    reason: expect.stringContaining('already runs'),
  });
});

test('of two failed deploys, the earlier may be repeated first', async () => {
  const it = await site({}, FILES);
  const ids = [it.id, await addNotes(it.cwd)];
  for (const id of ids) await failing(it, () => it.approve(id));
  for (const id of ids) expect((await it.approve(id)).commit).toBe(it.deployed('production'));
});

test('a change that was undone in what production runs is not called promoted', async () => {
  const it = await site({}, FILES);
  const second = await addNotes(it.cwd);
  await failing(it, () => it.approve(it.id));
  commit(it.cwd, { 'src/text.js': TEXT });
  const { commit: later } = await it.approve(second);
  expect(await it.approve(it.id)).toMatchObject({ status: 'deploy_failed', reason: expect.stringContaining('undone') });
  expect(it.deployed('production')).toBe(later);
});

test('what a person merged on a base that had moved is deployed only once it has passed in the sandbox', async () => {
  for (const [theirs, status] of [
    [{ 'ci.sh': "grep -q 'let text' src/text.js\n" }, 'deploy_failed'],
    [{ 'other.txt': '' }, 'promoted'],
  ]) {
    const forge = await localGitHub();
    const settings = { ci: 'sh ci.sh', release: { deploy: 'sh deploy.sh', forge: forge.config() } };
    const { cwd, deployed } = siteRepo({}, { 'sluice.yaml': JSON.stringify(settings), 'ci.sh': 'true\n' });
    forge.host(cwd);
    const [id] = await addCandidates(cwd);
    forge.statuses = () => [{ context: 'lint', state: 'failure' }];
    await (await operate(cwd)).approve(id);
    forge.push(theirs);
    const [, { sha: merged }] = forge.merge(forge.pulls[0]);
    forge.push(THROWS);

    const { approve } = await operate(cwd, { isSandboxed: true });
    expect(await approve(id)).toMatchObject({ status: 'deploy_failed', reason: expect.stringContaining('untested') });
    expect(await approve(id)).toMatchObject({ status, commit: merged });
    expect(deployed('production')).toBe(status === 'promoted' ? merged : undefined);
  }
});

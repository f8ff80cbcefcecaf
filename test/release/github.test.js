import { expect, test, vi } from 'vitest';
import { findBase } from '../../src/repo/base-branch.ts';
import { addCandidates } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { localGitHub } from '../support/github.js';
import { commit, git } from '../support/repos.js';
import { operate, siteRepo } from '../support/site.js';

const PROMOTED = ['Refactor src/text.js', 'Start'];
const REVERT = 'Revert "Refactor src/text.js"';
const saying = (words) => expect.stringContaining(words);
const review = (login, state, author_association = 'COLLABORATOR') => ({ user: { login }, state, author_association });

/** It refuses a fast-forward, and a pull request that is behind. */
const STRICT = { signed: true, strict: true, checks: ['ci'], enforceAdmins: true };
const passing = () => [{ context: 'ci', state: 'success' }];

async function hosted({ checks = false, protection, answer, ...release } = {}) {
  const forge = await localGitHub();
  const repo = siteRepo({ forge: forge.config({ checks }), ...release }, { 'notes.txt': 'notes\n' });
  forge.host(repo.cwd);
  if (protection) Object.assign(forge, { protection, statuses: passing });
  const [id] = await addCandidates(repo.cwd, [answer ?? {}]);
  /** Acts once, just before the first call that matches. */
  const at = (pattern, act) => {
    forge.intercept = (call) => {
      if (!pattern.test(call)) return undefined;
      forge.intercept = () => {};
      const reply = act();
      return Array.isArray(reply) ? reply : undefined;
    };
  };
  return { ...repo, ...(await operate(repo.cwd)), forge, id, at };
}

test('it waits for every page of checks through a rate limit, merges the pinned commit, and reverts without waiting', async () => {
  const explanation = 'Thanks @someone.\n```\nCloses #12, and [skip ci].';
  const { cwd, app, forge, id, at, approve, rollBack, deployed } = await hosted({
    checks: ['slow'],
    answer: { explanation },
  });
  const theirs = forge.push({ 'other.txt': '' });
  expect(git(forge.bare, 'branch', '--format=%(refname:short)')).toBe('main');
  let looks = 0;
  const runs = ['a', 'b', 'c'].map((name) => ({ name, conclusion: 'skipped' }));
  forge.checkRuns = (sha) =>
    sha === theirs ? [] : [...runs, { name: 'slow', conclusion: ++looks > 2 ? 'success' : null }];
  at(/^POST/, () => [403, { message: 'You have exceeded a secondary rate limit.' }, { 'retry-after': '1' }]);

  const { commit: landed, pull_request } = await approve(id);
  expect([looks > 2, pull_request]).toEqual([true, forge.pulls[0].html_url]);
  expect([landed, deployed('production'), (await findBase(app.repo)).commit]).toEqual(
    Array(3).fill(git(forge.bare, 'rev-parse', 'main')),
  );
  expect(git(forge.bare, 'log', '-1', '--format=%(trailers:key=Approved-by)')).toBe('Approved-by: Owner');
  expect(forge.pulls[0].body).toContain('Thanks');
  expect(forge.pulls[0].body).not.toMatch(/@someone|#12|\[skip|```\nCloses/);

  forge.checkRuns = () => [{ name: 'slow', conclusion: null }];
  commit(cwd, { 'sluice.yaml': 'no: [such' });
  expect(await rollBack(id)).toMatchObject({ status: 'rolled_back', commit: deployed('production') });
  expect(forge.subjects()).toEqual([REVERT, PROMOTED[0], 'Theirs', 'Start']);
});

test('a failed check is ci_failed, and approving again takes the same pull request and commit', async () => {
  const { forge, id, approve } = await hosted({ protection: STRICT });
  forge.statuses = () => [{ context: 'lint', state: 'error' }];
  expect(await approve(id)).toMatchObject({ status: 'ci_failed', reason: saying('lint') });
  const pushed = git(forge.bare, 'rev-parse', forge.pulls[0].head.ref);
  Object.assign(forge, { statuses: passing, methods: ['merge'] });
  expect((await approve(id, { actor: 'Another' })).status).toBe('promoted');
  expect([forge.pulls.length, git(forge.bare, 'rev-parse', 'main^2')]).toEqual([1, pushed]);
});

test('declining closes the pull request', async () => {
  const { forge, id, approve, decline } = await hosted();
  forge.statuses = () => [{ context: 'lint', state: 'failure' }];
  await approve(id);
  await decline(id);
  expect(forge.pulls).toMatchObject([{ state: 'closed', merged: false }]);
});

test('if the base moves during the checks, it verifies again', async () => {
  const { forge, id, at, approve, verified } = await hosted();
  at(/check-runs/, () => forge.push({ 'other.txt': '' }));
  await approve(id);
  expect([forge.subjects(), forge.pulls.length]).toEqual([[PROMOTED[0], 'Theirs', 'Start'], 1]);
  expect(verified.at(-1)).toBe(git(forge.bare, 'rev-parse', 'main^'));
});

test('after a push in the instant before the fast-forward, it verifies again', async () => {
  const { forge, id, at, approve, verified } = await hosted();
  at(/^PATCH \/git/, () => forge.push({ 'other.txt': '' }));
  const { status, commit: landed } = await approve(id);
  expect([status, forge.subjects()]).toEqual(['promoted', [PROMOTED[0], 'Theirs', 'Start']]);
  expect(verified.at(-1)).toBe(git(forge.bare, 'rev-parse', 'main^'));
  expect(forge.pulls).toMatchObject([{ merged: true, mergedHead: landed }]);
  expect(forge.calls.join()).not.toContain('PUT');
});

test('a pull request that a person has made a draft is held', async () => {
  const { forge, id, at, approve } = await hosted();
  at(/^GET \/pulls\/1/, () => Object.assign(forge.pulls[0], { draft: true }));
  expect([(await approve(id)).reason, forge.subjects()]).toEqual([saying('it is a draft'), ['Start']]);
});

test.for([
  ['a protection rule', {}, true],
  ['a ruleset', { isRuleset: true }, false],
])('where %s keeps branches up to date, a push just before the merge is verified', async ([, kind, isAdmin]) => {
  const { forge, id, at, approve, verified } = await hosted({ protection: { ...STRICT, ...kind } });
  forge.isAdmin = isAdmin;
  at(/^PUT/, () => forge.push({ 'other.txt': '' }));
  expect([(await approve(id)).status, forge.subjects()]).toEqual(['promoted', [PROMOTED[0], 'Theirs', 'Start']]);
  expect(verified.at(-1)).toBe(git(forge.bare, 'rev-parse', 'main^'));
});

test('where nothing pins the base, approve and doctor refuse, and a rollback still merges', async () => {
  const { cwd, forge, id, at, approve, rollBack } = await hosted({ protection: STRICT });
  at(/^PUT/, () => forge.push({ 'other.txt': '' }));
  for (const [loosened, isAdmin] of [
    [{ checks: [] }, true],
    [{}, false],
    [{ strict: false }, true],
  ]) {
    Object.assign(forge, { protection: { ...STRICT, ...loosened }, isAdmin });
    const refusal = { status: 'proposed', origin: 'policy', reason: saying('up to date before merging') };
    expect([await approve(id), forge.subjects()]).toMatchObject([refusal, ['Start']]);
  }
  const { checks } = (await sluice(['doctor', '--json'], { cwd })).json;
  expect(checks).toContainEqual(
    expect.objectContaining({ name: 'forge', status: 'failed', mend: saying('up to date') }),
  );

  forge.merge(forge.pulls[0]);
  expect([(await approve(id)).status, (await rollBack(id)).status]).toEqual(['promoted', 'rolled_back']);
});

test("an admin's token lands nothing that still needs a review", async () => {
  const { forge, id, approve, deploys } = await hosted({ protection: { reviews: 1 } });
  expect(await approve(id)).toMatchObject({ status: 'proposed', origin: 'policy', reason: saying('required review') });
  expect([forge.subjects(), deploys()]).toEqual([['Start'], []]);
  forge.reviews = () => [review('ann', 'APPROVED')];
  expect([(await approve(id)).status, forge.subjects(), forge.pulls.length]).toEqual(['promoted', PROMOTED, 1]);
});

test("a maintainer's request for changes holds it on an unprotected base too, and a stranger's does not", async () => {
  const { forge, id, approve } = await hosted();
  const reviews = [review('ann', 'APPROVED'), review('eve', 'CHANGES_REQUESTED', 'NONE')];
  forge.reviews = () => reviews;
  reviews.push(review('bob', 'CHANGES_REQUESTED'), review('bob', 'COMMENTED'));
  expect([(await approve(id)).reason, forge.subjects()]).toEqual([saying('requested by bob.'), ['Start']]);
  reviews.push(review('bob', 'APPROVED'));
  expect((await approve(id)).status).toBe('promoted');
});

test("it waits until GitHub has worked out the state, and an admin's rollback waits for no required check", async () => {
  const { forge, id, approve, rollBack } = await hosted({ protection: { checks: ['ci'] } });
  let looks = 0;
  const head = () => ({ sha: git(forge.bare, 'rev-parse', forge.pulls[0].head.ref) });
  forge.intercept = (call) =>
    call === 'GET /pulls/1' && ++looks <= 2 && [200, { ...forge.pulls[0], head: head(), mergeable_state: 'unknown' }];
  expect([(await approve(id)).status, looks > 2]).toEqual(['promoted', true]);
  forge.statuses = () => [];
  expect((await rollBack(id)).status).toBe('rolled_back');
});

test("a person's push to the pull request is neither merged nor overwritten", async () => {
  const { forge, id, at, approve } = await hosted({ protection: STRICT });
  at(/^PUT/, () => forge.push({ 'other.txt': '' }, forge.pulls[0].head.ref));
  expect(await approve(id)).toMatchObject({ status: 'proposed', reason: saying('somebody has pushed') });
  expect(await approve(id)).toMatchObject({ status: 'proposed', reason: saying('did not make') });
  expect([forge.subjects(), git(forge.bare, 'log', '-1', '--format=%s', forge.pulls[0].head.ref)]).toEqual([
    ['Start'],
    'Theirs',
  ]);
});

test('where the forge wants a review, a person merges and the repeated command finishes', async () => {
  const { forge, id, approve, rollBack, deploys } = await hosted({ protection: { reviews: 1 } });
  for (const [index, step] of [approve, rollBack].entries()) {
    expect(await step(id)).toMatchObject({ outcome: 'failed', reason: saying('required review') });
    forge.merge(forge.pulls[index]);
    expect((await step(id)).outcome).toBe('done');
  }
  expect([forge.subjects(), deploys()]).toEqual([
    [REVERT, ...PROMOTED],
    ['production new', 'production old'],
  ]);
});

test('a change that a person has merged is not declined, and its rollback from beta says what is left', async () => {
  const { forge, id, approve, decline, rollBack } = await hosted({ protection: { reviews: 1 }, beta: {} });
  await approve(id);
  await approve(id, { production: true });
  forge.merge(forge.pulls[0]);
  const reason = saying('the base holds the change');
  expect(await decline(id)).toMatchObject({ outcome: 'failed', status: 'beta', reason });
  expect(await rollBack(id)).toMatchObject({ status: 'rolled_back', reason });
});

test("a rollback opens a new pull request once a person has closed an earlier one's", async () => {
  const { forge, id, approve, rollBack } = await hosted();
  await approve(id);
  forge.protection = { reviews: 1 };
  await rollBack(id);
  forge.pulls[1].state = 'closed';
  forge.protection = undefined;
  expect([(await rollBack(id)).status, forge.subjects()]).toEqual(['rolled_back', [REVERT, ...PROMOTED]]);
});

test.for(['merge', 'fast-forward'])('a %s whose answer is lost is not made twice', async (kind) => {
  const { forge, id, at, approve } = await hosted({ protection: kind === 'merge' && STRICT });
  const head = () => git(forge.bare, 'rev-parse', forge.pulls[0].head.ref);
  if (kind === 'merge') at(/^PUT/, () => forge.merge(forge.pulls[0]) && [502, {}]);
  else at(/^PATCH \/git/, () => forge.moveBase({ sha: head() }) && [502, {}]);
  expect([(await approve(id)).status, forge.subjects()]).toEqual(['promoted', PROMOTED]);
});

test("a rollback does not wait for another promotion's checks", async () => {
  const { cwd, forge, id, approve, rollBack } = await hosted();
  const [second] = await addCandidates(cwd, [{ content: 'better\n' }], { path: 'notes.txt', source: 'notes\n' });
  await approve(id);
  forge.statuses = () => [{ context: 'slow', state: 'pending' }];
  const waiting = approve(second);
  await expect.poll(() => forge.pulls.length, { timeout: 60_000 }).toBe(2);
  expect((await rollBack(id)).status).toBe('rolled_back');
  forge.statuses = () => [];
  await waiting;
  expect(forge.subjects()).toEqual(['Refactor notes.txt', REVERT, ...PROMOTED]);
});

test('a missing or wrong token and a long rate limit stop it with the cause, and without the token', async () => {
  const { forge, id, at, approve } = await hosted();
  at(/^POST/, () => [
    403,
    {},
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': Math.round(Date.now() / 1000) + 7200 },
  ]);
  expect(await approve(id)).toMatchObject({ status: 'proposed', origin: 'infra', reason: saying('rate limit') });
  for (const [token, words] of [
    ['', 'GITHUB_TOKEN is not set'],
    ['mistaken-token', '401 (Bad credentials: Bearer ***)'],
    ['mistaken\ntoken', 'not valid'],
  ]) {
    vi.stubEnv('GITHUB_TOKEN', token);
    const { reason } = await approve(id);
    expect([reason, reason.includes('mistaken')]).toEqual([saying(words), false]);
  }
  expect(forge.subjects()).toEqual(['Start']);
});

test('beta is a branch on the forge, and is taken back even while the remote is away', async () => {
  const { cwd, forge, id, approve, rollBack, deploys } = await hosted({ beta: {} });
  expect((await approve(id)).commit).toBe(git(forge.bare, 'rev-parse', 'beta'));
  git(cwd, 'remote', 'set-url', 'origin', `${forge.bare}/gone`);
  expect(await rollBack(id)).toMatchObject({ status: 'rolled_back', reason: saying('still holds the change') });
  expect([forge.pulls, deploys()]).toEqual([[], ['beta new', 'beta old']]);
});

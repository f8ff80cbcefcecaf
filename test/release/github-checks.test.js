// The source of each of GitHub's rules stands beside it in the stand-in.
import { expect, test } from 'vitest';
import { beginExamination } from '../../src/cli/doctor/examination.ts';
import { examineRelease } from '../../src/cli/doctor/release.ts';
import { standingOf } from '../../src/release/forges/checks.ts';
import { openForge } from '../../src/release/forges/index.ts';
import { findBase } from '../../src/repo/base-branch.ts';
import { addCandidates } from '../support/candidates.js';
import { localGitHub } from '../support/github.js';
import { git } from '../support/repos.js';
import { operate, siteRepo } from '../support/site.js';

const WRITES = ['contents=write', 'pull_requests=write'];
const FINE_GRAINED = [...WRITES, 'statuses=read', 'actions=read'];
const saying = (words) => expect.stringContaining(words);

/** Runs of Actions, oldest first, each as a workflow's number and the conclusions of its jobs. */
const runsOf = (...runs) =>
  runs.map(([workflow_id, jobs, conclusion = 'success'], index) => ({
    id: index + 1,
    name: `w${workflow_id}`,
    workflow_id,
    conclusion,
    jobs: Object.entries(jobs).map(([name, ended], at) => ({ id: 10 * index + at, name, conclusion: ended })),
  }));

async function hosted(checks, permissions) {
  const forge = Object.assign(await localGitHub(), { permissions });
  const { cwd } = siteRepo({ forge: forge.config({ checks }) });
  forge.host(cwd);
  const [id] = await addCandidates(cwd);
  const { app, approve } = await operate(cwd);
  async function doctor() {
    const examination = beginExamination();
    await examineRelease(examination, app.repo, await findBase(app.repo));
    return examination.diagnoses.filter(
      ({ status, summary }) => status !== 'ok' && !summary.includes('address of origin'),
    );
  }
  return { forge, doctor, approve: () => approve(id) };
}

test('a fine-grained token is told each permission that it lacks, and then waits for Actions', async () => {
  const { forge, doctor, approve } = await hosted(['ci'], ['contents=write']);
  expect(await doctor()).toMatchObject([{ status: 'failed', mend: saying('Commit statuses and Actions') }]);
  expect(await approve()).toMatchObject({ status: 'proposed', reason: saying('permission pull_requests=write') });
  forge.permissions = WRITES;
  expect(await approve()).toMatchObject({ status: 'proposed', origin: 'infra', reason: saying('and Actions') });

  forge.permissions = FINE_GRAINED;
  expect(await doctor()).toMatchObject([{ status: 'warning', summary: saying('no check of another app') }]);
  forge.workflows = () => runsOf([1, { ci: 'failure' }, 'failure']);
  expect(await approve()).toMatchObject({ status: 'ci_failed', reason: saying(': ci.') });
});

test('with `checks: false`, a token that may read no check will do', async () => {
  const { doctor, approve } = await hosted(false, WRITES);
  expect([await doctor(), (await approve()).status]).toEqual([[], 'promoted']);
});

test('a check that is green in a later suite passes, and one that is not named does not count', async () => {
  const { forge, approve } = await hosted(['ci']);
  forge.workflows = () => runsOf([1, { ci: 'cancelled' }], [1, { ci: 'success' }], [2, { preview: 'failure' }]);
  expect((await approve()).status).toBe('promoted');
});

test.for([
  ['classic', undefined],
  ['fine-grained', FINE_GRAINED],
])('with a %s token, only the latest run of each check counts', async ([, permissions]) => {
  const forge = Object.assign(await localGitHub(), { permissions });
  const standing = async (runs, idleSeconds = 0) => {
    forge.workflows = () => runsOf(...runs);
    const { checks } = await openForge(forge.config(), 0).checksOf('a');
    return standingOf(checks, { required: [], hasCi: true, onBase: [], seconds: 0, idleSeconds }).status;
  };
  const [failed, passed, cancelled] = ['failure', 'success', 'cancelled'].map((test) => [1, { test }, test]);
  expect(await standing([failed, passed])).toBe('passed');
  expect(await standing([passed, failed])).toBe('failed');
  expect(await standing([failed, [1, { test: null }, null]])).toBe('pending');
  expect(await standing([failed, [1, { test: 'skipped' }]])).toBe('failed');
  expect(await standing([failed, [2, { test: 'success' }]])).toBe('failed');
  expect([await standing([cancelled]), await standing([cancelled], 61)]).toEqual(['pending', 'cancelled']);
  if (!permissions) return;
  expect(await standing([[1, { test: 'success' }, null]])).toBe('pending');
  expect(await standing([passed, [2, {}, 'startup_failure']])).toBe('failed');
});

test("another app's failed check holds the merge, though a fine-grained token cannot see it", async () => {
  const forge = Object.assign(await localGitHub(), { permissions: FINE_GRAINED });
  forge.host(siteRepo().cwd);
  const commit = forge.push({ 'other.txt': '' });
  git(forge.bare, 'branch', 'work', commit);
  forge.checkRuns = () => [{ name: 'coverage', conclusion: 'failure' }];
  const opened = (checks) => openForge(forge.config({ checks }), 0);
  const { number } = await opened([]).openPull({ branch: 'work', base: 'main', title: 'Work', body: '' });
  const merge = (checks) => opened(checks).merge(number, { commit, base: 'main', isRevert: false });
  expect([await merge([]), await merge(['ci'])]).toMatchObject([{ why: saying('cannot see') }, { status: 'merged' }]);
});

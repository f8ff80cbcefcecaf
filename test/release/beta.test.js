import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { readEntry } from '../../src/open-lane/decisions/entry.ts';
import { detailsOf } from '../../src/open-lane/decisions/view.ts';
import { acknowledgeAlert } from '../../src/release/alerts.ts';
import { listPromotions } from '../../src/release/view.ts';
import { addCandidates, column } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { commit, git } from '../support/repos.js';
import { BETA, site, WINDOW } from '../support/site.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

const HEALTHY = { requests: 5200, error_rate: 0.002 };
const BROKEN = { requests: 5200, error_rate: 0.05 };
const PRODUCTION = { production: true };
const NOTES = { 'notes.txt': 'notes\n' };

const addNotes = async (cwd) =>
  (await addCandidates(cwd, [{ content: 'better\n' }], { path: 'notes.txt', source: 'notes\n' }))[0];

test('a change goes through beta to production with its changelog line, and back', async () => {
  const CHANGELOG = '# Changelog\n\n## [Unreleased]\n\n## [1.0.0]\n\n- First.\n';
  const options = { files: { 'CHANGELOG.md': CHANGELOG }, isSandboxed: true };
  const { cwd, id, figures, lookAfter, read, deploys, deployed, approve, rollBack } = await site(
    { changelog: 'CHANGELOG.md', beta: BETA },
    options,
  );
  const start = git(cwd, 'rev-parse', 'main');
  expect(await approve(id, PRODUCTION)).toMatchObject({
    outcome: 'failed',
    status: 'proposed',
    reason: expect.stringContaining('not been in beta'),
  });
  const { stdout, code } = await sluice(['approve', id], { cwd });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^In beta[\s\S]*window ends[\s\S]*--production/)]);
  expect([git(cwd, 'rev-parse', 'main'), git(cwd, 'rev-parse', 'beta^'), deployed('beta')]).toEqual([
    start,
    start,
    git(cwd, 'rev-parse', 'beta'),
  ]);
  expect(await approve(id)).toMatchObject({ outcome: 'already_done', candidate_status: 'beta' });

  figures(HEALTHY);
  await lookAfter(WINDOW / 40);
  expect((await read(id)).samples).toEqual([]);
  await lookAfter(WINDOW / 2);
  expect(await read(id)).toMatchObject({ status: 'beta', samples: [{ beta: HEALTHY }] });
  await lookAfter(WINDOW / 2);
  expect(await read(id)).toMatchObject({ status: 'stable', health: { status: 'healthy' } });

  const promoted = await approve(id, PRODUCTION);
  expect(promoted).toMatchObject({ status: 'promoted', in_beta: false, commit: deployed('production') });
  expect(git(cwd, 'rev-list', `${start}..main`)).toBe(promoted.commit);
  expect(readFileSync(`${cwd}/CHANGELOG.md`, 'utf8')).toContain(
    `[Unreleased]\n\n- Refactor src/text.js (${id})\n\n## [1.0.0]`,
  );
  commit(cwd, { 'deploy.sh': 'exit 1\n' });
  expect(await rollBack(id)).toMatchObject({ status: 'rolled_back', reason: null });
  expect(git(cwd, 'diff', '--name-only', start, 'main')).toBe('deploy.sh');
  expect(deploys()).toEqual(['beta new', 'production new', 'production old', 'beta old']);
  expect(await column(cwd, 'ledger', 'contrib_points')).toEqual([25, -25]);
});

describe('a beta that does not hold up', () => {
  test.each([
    ['a breach', ({ figures }) => figures(BROKEN), WINDOW / 5, /error_rate is 5% in beta and 0.2% in production/],
    [
      'a smoke test that fails at the end',
      ({ figures, fail }) => [figures(HEALTHY), fail('smoke')],
      WINDOW,
      /smoke test/,
    ],
  ])('is rolled back with no person after %s, at no cost to its author', async (_, arrange, seconds, reason) => {
    const it = await site({ beta: BETA });
    const { cwd, id } = it;
    await it.approve(id);
    arrange(it);
    await it.lookAfter(seconds);
    expect(await it.read(id)).toMatchObject({
      status: 'rolled_back',
      in_beta: false,
      reason: expect.stringMatching(reason),
    });
    expect([it.deploys(), await it.alerts()]).toEqual([['beta new', 'beta old'], ['rolled_back']]);
    expect(git(cwd, 'log', '--format=%s', 'main..beta')).toBe('Revert "Refactor src/text.js"\nRefactor src/text.js');
    expect((await column(cwd, 'events', 'name')).slice(-2).sort()).toEqual([
      'contrib.promotion.alert',
      'contrib.rolled_back',
    ]);
    expect([await column(cwd, 'candidates', 'status'), await column(cwd, 'ledger', 'event')]).toEqual([
      ['rolled_back'],
      [],
    ]);
  });

  test('is watched while it is stable', async () => {
    const { id, approve, figures, lookAfter, read } = await site({ beta: BETA });
    await approve(id);
    figures(HEALTHY);
    await lookAfter(WINDOW);
    figures(BROKEN);
    await lookAfter(60);
    expect((await read(id)).status).toBe('rolled_back');
  });

  test.each(['beta', 'smoke'])('is rolled back at once if %s fails', async (what) => {
    const { id, approve, fail, alerts } = await site({ beta: BETA });
    fail(what);
    expect(await approve(id)).toMatchObject({ outcome: 'failed', status: 'rolled_back', in_beta: false });
    expect(await alerts()).toEqual(['rolled_back']);
  });

  test('is not called rolled back while beta still runs it', async () => {
    const { id, approve, rollBack, fail, figures, lookAfter, read, alerts, deploys } = await site({ beta: BETA });
    await approve(id);
    figures(BROKEN);
    fail('beta');
    await lookAfter(WINDOW / 5);
    expect(await read(id)).toMatchObject({
      status: 'beta',
      rolling_back: true,
      reason: expect.stringContaining('no room on beta'),
    });
    expect([await alerts(), (await approve(id, PRODUCTION)).outcome]).toEqual([['rollback_failed'], 'failed']);
    fail('beta', false);
    expect(await rollBack(id)).toMatchObject({ status: 'rolled_back', reason: expect.stringContaining('error_rate') });
    expect(deploys()).toEqual(['beta new', 'beta old']);
    expect(await alerts()).not.toContain('rollback_failed');
  });
});

test('silence keeps it in beta, and a person is told once', async () => {
  const { cwd, app, id, approve, figures, lookAfter, read, alerts } = await site({ beta: BETA });
  await approve(id);
  await lookAfter(WINDOW);
  const silences = [
    '',
    '[]',
    '{"requests": 5200, "error_rate": NaN}',
    { requests: 5200, error_rate: '+Inf' },
    { requests: 5200 },
  ];
  for (const silence of [
    ...silences,
    { error_rate: 0 },
    { requests: 999, error_rate: 0 },
    { requests: 5200, error_rate: -1 },
  ]) {
    figures(silence);
    await lookAfter(60);
    expect(await read(id)).toMatchObject({ status: 'beta', health: { status: 'undecided' } });
  }
  expect((await sluice(['queue'], { cwd })).stdout).toMatch(/alert 1[\s\S]*not known to be healthy/);
  await acknowledgeAlert(app.store, 1, 'Owner');
  await lookAfter(60);
  expect(await alerts()).toEqual([]);
  figures(`\uFEFFreading the log\r\n${JSON.stringify(HEALTHY)}\r\n`);
  await lookAfter(60);
  expect(await read(id)).toMatchObject({ status: 'stable', reason: null });
});

test('the alert about an undecided window closes when a later look settles it', async () => {
  const { id, approve, figures, lookAfter, alerts } = await site({ beta: BETA });
  await approve(id);
  figures('');
  await lookAfter(WINDOW);
  expect(await alerts()).toEqual(['beta_undecided']);
  figures(HEALTHY);
  await lookAfter(60);
  expect(await alerts()).toEqual([]);
});

test('approve says so when a failed smoke test has rolled the change back', async () => {
  const { cwd, id, fail } = await site({ beta: BETA });
  fail('smoke');
  expect(await sluice(['approve', id], { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/smoke test[\s\S]*rolled back from beta/),
  });
});

test('beta holds the base and one change, and its branch only moves forward', async () => {
  const { cwd, app, id, approve, decline, lookAfter, read } = await site({ beta: null }, { files: NOTES });
  const second = await addNotes(cwd);
  const first = await approve(id);
  expect(await approve(second)).toMatchObject({
    outcome: 'failed',
    status: 'proposed',
    reason: expect.stringContaining('busy'),
  });
  expect(await decline(id, { reason: 'Not now.' })).toMatchObject({ status: 'declined', reason: 'Not now.' });
  await approve(second);
  expect(git(cwd, 'diff', '--name-only', 'main', 'beta')).toBe('notes.txt');
  expect(git(cwd, 'merge-base', first.commit, 'beta')).toBe(first.commit);
  await lookAfter(WINDOW);
  expect((await read(second)).status).toBe('stable');
  commit(cwd, { 'other.txt': '' });
  await approve(second, PRODUCTION);
  expect(git(cwd, 'log', '--format=%s', 'main')).toBe('Refactor notes.txt\nEdit\nStart');
  const [newest] = await listPromotions(app.store, { limit: 1 });
  expect(await listPromotions(app.store, { before: newest.promotion_id })).toMatchObject([{ subject_id: id }]);
});

test("a person's work on the beta branch is never replaced", async () => {
  const { cwd, id, approve } = await site({ beta: {} });
  git(cwd, 'branch', 'beta', git(cwd, 'commit-tree', '-p', 'main', '-m', 'Theirs', 'main^{tree}'));
  expect(await approve(id)).toMatchObject({
    status: 'proposed',
    reason: expect.stringContaining('neither Sluice made'),
  });
});

test('a failed deploy to production alerts, and is repeated with the mended script and no second commit', async () => {
  vi.stubEnv('DEPLOY_KEY', 'open-sesame');
  const files = { 'deploy.sh': 'echo "$DEPLOY_KEY is refused" >&2; exit 3\n' };
  const { cwd, out, id, approve, decline, alerts } = await site({ env: ['DEPLOY_KEY'] }, { files });
  expect(await approve(id)).toMatchObject({
    outcome: 'failed',
    status: 'deploy_failed',
    reason: expect.stringContaining('3: *** is refused'),
  });
  expect([await alerts(), (await decline(id)).outcome]).toEqual([['deploy_failed'], 'refused']);
  commit(cwd, { 'deploy.sh': `env > ${out}/env; cp src/text.js ${out}/here; cp "$TREE/src/text.js" ${out}/tree\n` });
  expect([(await approve(id)).status, await alerts()]).toEqual(['promoted', []]);
  expect(git(cwd, 'log', '--format=%s')).toBe('Edit\nRefactor src/text.js\nStart');
  const read = (name) => readFileSync(`${out}/${name}`, 'utf8');
  expect([read('here'), read('tree')]).toEqual([TEXT, TIDY_TEXT]);
  const names = read('env')
    .match(/^\w+/gm)
    .filter((name) => !['PWD', 'SHLVL', '_'].includes(name));
  expect(names.sort()).toEqual(['CHANNEL', 'COMMIT', 'DEPLOY_KEY', 'HOME', 'PATH', 'TREE']);
});

test('a rollback whose deploy fails is repeated with no second revert', async () => {
  const { cwd, id, approve, rollBack, fail, deploys } = await site();
  await approve(id);
  fail('production');
  expect(await rollBack(id)).toMatchObject({ outcome: 'failed', rolling_back: true });
  fail('production', false);
  expect(await rollBack(id)).toMatchObject({ outcome: 'done', commit: git(cwd, 'rev-parse', 'main') });
  expect([git(cwd, 'rev-list', '--count', 'main'), deploys()]).toEqual(['3', ['production new', 'production old']]);
});

test('a later line in the changelog does not stand in the way of a rollback', async () => {
  const { cwd, id, approve, rollBack } = await site({ changelog: 'docs/NEWS.md' }, { files: NOTES });
  const second = await addNotes(cwd);
  for (const each of [id, second]) await approve(each);
  expect((await rollBack(id)).status).toBe('rolled_back');
  expect(git(cwd, 'show', 'main:docs/NEWS.md')).toBe(
    `# Changelog\n\n## [Unreleased]\n\n- Refactor notes.txt (${second})`,
  );
});

test('an approval names the content that was shown', async () => {
  const { app, id, approve } = await site();
  expect(await approve(id, { shown: 'other' })).toMatchObject({ outcome: 'refused', promotion_id: null });
  expect((await approve(id, { shown: detailsOf(await readEntry(app.store, id)).content_id })).status).toBe('promoted');
});

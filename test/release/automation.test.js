import { expect, test } from 'vitest';
import { setSwitch } from '../../src/admin/switches.ts';
import { credentialsOf } from '../../src/open-lane/decisions/credentials.ts';
import { proposeWinners } from '../../src/open-lane/tournament/winners.ts';
import { advanceByItself } from '../../src/release/automation.ts';
import { whyAPersonMustApprove } from '../../src/release/conditions.ts';
import { findBase } from '../../src/repo/base-branch.ts';
import { git } from '../support/repos.js';
import { BETA, operate, site, siteRepo, WINDOW } from '../support/site.js';
import { contest, play } from '../support/tournament.js';

const ALLOWED = { CONTRIB_ALLOW_L1_PROMOTE: 'true' };

test('a reviewed winner goes to beta and to production by itself, each only when every condition holds', async () => {
  const { cwd, figures, deploys } = siteRepo({ beta: { ...BETA, approval: 'auto' } });
  const { server, store, ids, judges } = await contest([3, 2, 1], { folder: cwd });
  await play(judges);
  await server.stop();
  const [id] = ids;
  const [strict, allowed] = [await operate(cwd), await operate(cwd, { env: ALLOWED })];
  await proposeWinners(strict.release);
  const advance = async ({ app, release, read }) => {
    await advanceByItself(release, () => findBase(app.repo));
    return (await read(id)).status;
  };
  const flip = (position) => setSwitch(allowed.app, { name: 'auto-promote', position, actor: 'Owner' });
  expect(await credentialsOf(store, ids[1])).toBeUndefined();
  const { report } = await store.db.selectFrom('candidates').select('report').where('id', '=', id).executeTakeFirst();
  const storeReport = (text) =>
    store.transaction(({ db }) => db.updateTable('candidates').set({ report: text }).where('id', '=', id).execute());
  await storeReport(JSON.stringify({ ...JSON.parse(report), file_evidence: undefined }));
  expect(await advance(allowed), 'a pass that was stored without evidence').toBe('proposed');
  await storeReport(report);
  expect([await advance(strict), await advance(allowed)]).toEqual(['proposed', 'beta']);

  await flip('on');
  expect(await advance(allowed)).toBe('beta');
  figures({ requests: 5200, error_rate: 0.002 });
  await allowed.lookAfter(WINDOW);
  expect([await advance(allowed), (await allowed.read(id)).reason]).toEqual([
    'stable',
    expect.stringContaining('distinct addresses'),
  ]);
  await store.transaction(({ db }) =>
    db
      .updateTable('review_answers')
      .set((row) => ({ address: row.ref('agent_id') }))
      .execute(),
  );
  const held = await operate(cwd, { env: { ...ALLOWED, CONTRIB_AUTO_PROMOTE: 'false' } });
  expect([await advance(strict), await advance(held)]).toEqual(['stable', 'stable']);
  await flip('off');
  expect(await advance(allowed)).toBe('stable');
  await flip('on');
  figures('');
  await allowed.lookAfter(60);
  expect(await advance(allowed), 'the metrics have fallen silent').toBe('stable');
  figures({ requests: 6000, error_rate: 0.002 });
  await allowed.lookAfter(60);
  expect([await advance(allowed), deploys()]).toEqual(['promoted', ['beta new', 'production new']]);
  expect(git(cwd, 'log', '-1', '--format=%(trailers:key=Approved-by)')).toBe('Approved-by: Sluice (auto-promote)');
});

/** A change that is `stable` and meets every condition, on a clock that the test moves. */
async function stableWinner() {
  const stable = await site({ beta: BETA }, { env: { CONTRIB_AUTO_PROMOTE: 'true' } });
  const { app, release, id } = stable;
  const credentials = { passed: true, sandboxLevel: 'L2', hasDistinctReviewers: true };
  release.credentialsOf = async () => credentials;
  await stable.approve(id);
  stable.figures({ requests: 5200, error_rate: 0.002 });
  await stable.lookAfter(WINDOW);
  const advance = () => advanceByItself(release, () => findBase(app.repo)).then(() => stable.read(id));
  return { ...stable, credentials, advance };
}

test('after a pause, a look that has begun does not make the old verdict recent', async () => {
  const { lookAfter, advance } = await stableWinner();
  await lookAfter(86_400, AbortSignal.abort());
  expect((await advance()).status).toBe('stable');
  await lookAfter(60);
  expect((await advance()).status).toBe('promoted');
});

test.for([
  ['the metrics fall silent', ({ figures, lookAfter }) => figures('') && lookAfter(60), /not known to be healthy/],
  ['a reviewer is banned', ({ credentials }) => Object.assign(credentials, { hasDistinctReviewers: false }), /reviews/],
])('an automatic approval stops if %s while it is verified', async ([, meanwhile, words]) => {
  const winner = await stableWinner();
  const { verify } = winner.release.engine;
  winner.release.engine.verify = async (request) => {
    await meanwhile(winner);
    return verify(request);
  };
  expect(await winner.advance()).toMatchObject({ status: 'stable', reason: expect.stringMatching(words) });
  expect([winner.deploys(), await winner.alerts()]).toEqual([
    ['beta new'],
    expect.arrayContaining(['automation_stopped']),
  ]);
});

test.each([
  [undefined, /reviewed winner/],
  [{ passed: false, sandboxLevel: 'L2' }, /verdict/],
  [{ passed: true, sandboxLevel: 'L1' }, /L2/],
  [{ passed: true, sandboxLevel: null }, /L2/],
  [{ passed: true, sandboxLevel: 'L2' }, /^undefined$/],
])('with %o, the bar to beta is %s', async (credentials, words) => {
  const release = { settings: {}, credentialsOf: async () => credentials };
  expect(String(await whyAPersonMustApprove(release, { holds: null }))).toMatch(words);
});

import { expect, onTestFinished, test } from 'vitest';
import { requireFitSandbox } from '../../src/app/strangers.ts';
import { startWorker } from '../../src/app/worker.ts';
import { addCandidates } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { git } from '../support/repos.js';
import { serve, serveNothing } from '../support/server.js';

/** What the start of another process does, which lets strangers in at L2. */
const openAtL2 = ({ store, settings }) =>
  requireFitSandbox({ store, settings: { ...settings, CONTRIB_REGISTRATION: 'open', CONTRIB_RUNNER_LEVEL: 'L2' } });

test('once strangers were let in at L2, an approval does not run a candidate at L1', async () => {
  const { app, folder, stop } = await serve({ worker: false });
  await stop();
  await openAtL2(app);
  const [id] = await addCandidates(folder);
  const tip = git(folder, 'rev-parse', 'HEAD');
  const { code, json } = await sluice(['approve', id, '--json'], { cwd: folder });
  expect([code, json.origin, git(folder, 'rev-parse', 'HEAD')]).toEqual([1, 'policy', tip]);
  expect(json.reason).toMatch(/only bubblewrap.*CONTRIB_RUNNER_LEVEL=L2/);
  expect((await sluice(['approve', id], { cwd: folder, env: { CONTRIB_ALLOW_L1_PROMOTE: 'true' } })).code).toBe(0);
});

test('a worker at L1 that was running by then says why it judges no more, and another does not start', async () => {
  const { app } = await serveNothing();
  const log = [];
  const worker = await startWorker(app, { write: (line) => log.push(JSON.parse(line)) });
  onTestFinished(worker.stop);
  await openAtL2(app);
  await app.store.transaction((trx) => trx.enqueue('runs', 'cand_1'));
  const refusals = () => log.filter(({ msg }) => msg.startsWith('This process judges no candidate.'));
  await expect.poll(refusals, { timeout: 60_000 }).toMatchObject([{ mend: expect.stringContaining('=L2') }]);
  await expect(startWorker(app)).rejects.toThrow(/Registration has been open/);
});

test.runIf(ON_POSTGRES)('the doctor fails a clone whose worker would be refused', async () => {
  const { app, folder } = await serveNothing();
  await openAtL2(app);
  const { json } = await sluice(['doctor', '--json', '--base', 'absent'], { cwd: folder });
  const finding = json.checks.find(({ name }) => name === 'clones');
  expect(finding).toMatchObject({ status: 'failed', mend: expect.stringContaining('=L2') });
});

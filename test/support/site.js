import { existsSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { openApp } from '../../src/app/app.ts';
import { releaseOf } from '../../src/app/promotions.ts';
import { readSettings } from '../../src/config/settings.ts';
import { approve, decline, rollBack } from '../../src/open-lane/decisions/decide.ts';
import { summaryOf } from '../../src/open-lane/decisions/view.ts';
import { listAlerts } from '../../src/release/alerts.ts';
import { watchBeta } from '../../src/release/beta/watch.ts';
import { readPromotion } from '../../src/release/view.ts';
import { openRepository } from '../../src/repo/repository.ts';
import { addCandidates } from './candidates.js';
import { readyDatabaseOf } from './postgres.js';
import { reportWith } from './reports.js';
import { makeRepo, newFolder, writeFiles } from './repos.js';
import { TEXT_PROJECT } from './text-project.js';

export const WINDOW = 2000;

/**
 * A repository whose commands leave their traces in `out`, and fail while that holds `fail-<what>`.
 * The deploy first calls `git version`, so that a watched git can act at that moment.
 */
export function siteRepo(release = {}, files = {}) {
  const out = writeFiles(newFolder(), { deploys: '' });
  const cwd = makeRepo({
    ...TEXT_PROJECT,
    'sluice.yaml': JSON.stringify({
      files: [{ path: 'src/text.js' }],
      release: { deploy: 'sh deploy.sh', ...release },
    }),
    'deploy.sh': `git version
if [ -e ${out}/fail-$CHANNEL ]; then echo "no room on $CHANNEL" >&2; exit 3; fi
grep -q 'let text' "$TREE/src/text.js" && code=old || code=new
cp "$TREE/src/text.js" ${out}/$CHANNEL.js
echo "$CHANNEL $code $COMMIT" >> ${out}/deploys
`,
    'smoke.sh': `test ! -e ${out}/fail-smoke\n`,
    'metrics.sh': `cat ${out}/$CHANNEL.json\n`,
    ...files,
  });
  const lines = () => readFileSync(`${out}/deploys`, 'utf8').split('\n').filter(Boolean);
  return {
    cwd,
    out,
    deploys: () => lines().map((line) => line.split(' ', 2).join(' ')),
    deployed: (channel) =>
      lines()
        .findLast((line) => line.startsWith(channel))
        ?.split(' ')[2],
    fail: (what, fails = true) =>
      (fails || existsSync(`${out}/fail-${what}`)) && writeFiles(out, { [`fail-${what}`]: fails ? '' : null }),
    figures: (beta, production = { requests: 50_000, error_rate: 0.002 }) =>
      writeFiles(out, {
        'beta.json': typeof beta === 'string' ? beta : JSON.stringify(beta),
        'production.json': JSON.stringify(production),
      }),
  };
}

export const BETA = { smoke: 'sh smoke.sh', metrics: { command: 'sh metrics.sh' } };

/** Decides in this process, on a clock that the test moves. `verified` lists the bases on which a change was tried. */
export async function operate(cwd, { env, isSandboxed = false } = {}) {
  let skippedMs = 0;
  const app = await openApp({
    repo: await openRepository(cwd),
    settings: readSettings({ ...readyDatabaseOf(cwd), CONTRIB_BETA_WINDOW: String(WINDOW), ...env }),
    clock: () => new Date(Date.now() + skippedMs),
  });
  onTestFinished(() => app.close());
  const verified = [];
  const passing = {
    base: async (base) => base,
    async verify({ change }) {
      verified.push(change.baseCommit);
      return reportWith([], { verdict: 'passed', gates: [], base_commit: change.baseCommit });
    },
  };
  const release = { ...releaseOf(app), ...(!isSandboxed && { engine: passing }) };
  const step = (decide) => async (id, decision) => {
    const { status, entry, reason } = await decide(release, id, { actor: 'Owner', ...decision });
    return { ...summaryOf(entry), outcome: status, ...(reason && { reason }) };
  };
  return {
    app,
    release,
    verified,
    approve: step(approve),
    decline: step(decline),
    rollBack: step(rollBack),
    read: (id) => readPromotion(app.store, id),
    alerts: async () => (await listAlerts(app.store, { open: true })).map(({ kind }) => kind),
    async lookAfter(seconds, signal) {
      skippedMs += seconds * 1000;
      await watchBeta(release, signal);
    },
  };
}

/** A site with one validated candidate. */
export async function site(release, { files, ...options } = {}) {
  const repo = siteRepo(release, files);
  const [id] = await addCandidates(repo.cwd);
  return { ...repo, ...(await operate(repo.cwd, options)), id };
}

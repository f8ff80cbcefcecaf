import { setImmediate as pause } from 'node:timers/promises';
import { moveWeekOn } from '../open-lane/reputation/leaderboard.ts';
import { isAtQuota, makeRoom, quotaBytes, storedBytes } from '../open-lane/retention/disk-quota.ts';
import { oldestFinished, purgeAll } from '../open-lane/retention/finished.ts';
import { expireQuarantined } from '../open-lane/retention/quarantine.ts';
import { recordEvent } from '../store/events.ts';
import { secondsAfter } from '../support/clock.ts';
import type { Deployment } from './deployment.ts';
import { dropExpired, trimLogs } from './logs.ts';
import { isOn } from './switches.ts';
import { markUnusedCommits } from './unused-commits.ts';

const KEPT_SECONDS = 90 * 86_400;
const REMINDER_SECONDS = 86_400;

/** Does all that is due, in short transactions. Several processes may do so at once. */
export async function applyRetention(deployment: Deployment, stopping: AbortSignal): Promise<void> {
  const { store, settings } = deployment;
  const before = secondsAfter(store.now(), -KEPT_SECONDS);
  // The embedded database answers without a pause, so requests would wait for the whole loop.
  const inBatches = async (batch: () => Promise<boolean>) => {
    while (!stopping.aborted && (await batch())) await pause();
  };
  if (await isOn(deployment, 'runner')) await expireQuarantined(store, settings);
  await markUnusedCommits(store);
  await inBatches(() => store.transaction(async (trx) => purgeAll(trx, await oldestFinished(trx, before), 'age')));
  await inBatches(() => store.transaction((trx) => makeRoom(trx, settings)));
  await warnIfFull(deployment);
  await inBatches(() => trimLogs(store));
  await dropExpired(store, before);
  await moveWeekOn(store);
}

/** Full means that the largest request would be refused, with nothing left to purge. */
function warnIfFull({ store, settings }: Deployment): Promise<void> {
  return store.transaction(async (trx) => {
    if (!(await isAtQuota(trx, settings, 2 * settings.CONTRIB_MAX_BODY_BYTES))) return;
    if ((await oldestFinished(trx)).length > 0) return;
    const warnings = trx.db.selectFrom('events').select('at').where('name', '=', 'contrib.gc.full');
    const last = await warnings.orderBy('id', 'desc').limit(1).executeTakeFirst();
    if (last && secondsAfter(last.at, REMINDER_SECONDS) > trx.now) return;
    await recordEvent(trx, 'contrib.gc.full', {
      stored_bytes: await storedBytes(trx),
      quota_bytes: quotaBytes(settings),
    });
  });
}

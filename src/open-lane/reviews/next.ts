import { randomInt } from 'node:crypto';
import { sharedKey } from '../../store/keys.ts';
import { secondsAfter } from '../../support/clock.ts';
import { CALIBRATION } from '../calibration/balance.ts';
import { drawCalibration } from '../calibration/draw.ts';
import { subjectsOf } from '../calibration/subjects.ts';
import { tendChallenges } from '../challenges/upkeep.ts';
import { QUALIFYING_WAIT_MS } from '../files/offered-files.ts';
import type { Caller, Lane } from '../lane.ts';
import { type Quota, readQuota, spendQuota } from '../quotas.ts';
import { requireNotBanned } from '../reputation/bans.ts';
import { agentsWithTotals } from '../reputation/ledger.ts';
import { requireDiskRoom } from '../retention/disk-quota.ts';
import { atMost } from '../waiting.ts';
import { type PairDocument, pairDocument } from './document.ts';
import { lease } from './leases.ts';
import { vacancyFor } from './pool.ts';
import { realPair } from './real-pair.ts';
import { requireReviewer, reviewerStanding } from './reviewers.ts';

const NO_WORK_RETRY = 30;
/** How long a reviewer that got nothing keeps its place in the line. */
const WAITING_SECONDS = 45;

interface Handout {
  pair: PairDocument | null;
  quota: Quota | undefined;
  retryAfter?: number;
}

export async function nextPair(lane: Lane, caller: Caller): Promise<Handout> {
  const { store, restock, stopping } = lane;
  await requireReviewer(lane, caller);
  // On its own, so that a reviewer who is over its limit still counts as active.
  await store.transaction(({ db, now }) =>
    db.updateTable('agents').set({ asked_at: now, waiting_until: null }).where('id', '=', caller.agentId).execute(),
  );
  const deadline = performance.now() + QUALIFYING_WAIT_MS;
  for (;;) {
    const handout = await handOut(lane, caller);
    if (typeof handout === 'object') return handout;
    let hasRestocked = false;
    if (handout === 'out_of_stock' && restock) {
      // The timer that also restocks tells the owner of a failure.
      const making = restock()
        .catch(() => false)
        .then((hasWorked) => {
          hasRestocked = hasWorked;
        });
      await atMost(making, deadline - performance.now(), stopping);
    }
    if (!hasRestocked)
      return { pair: null, retryAfter: NO_WORK_RETRY, quota: await readQuota(lane, 'review_next', caller) };
  }
}

async function handOut(lane: Lane, caller: Caller): Promise<Handout | 'no_work' | 'out_of_stock'> {
  const { store, settings } = lane;
  const { agentId } = caller;
  const edition = await tendChallenges(lane, lane.catalogue.present);
  if (!edition) return 'no_work';
  const subjects = await subjectsOf(store, edition);
  const key = await sharedKey(store, 'decoys');

  return store.transaction(async (trx) => {
    await requireNotBanned(trx, caller);
    const standing = reviewerStanding(
      await agentsWithTotals(trx.db).where('id', '=', agentId).executeTakeFirstOrThrow(),
    );
    const vacancy = standing === 'calibrating' ? undefined : await vacancyFor(trx, settings, agentId);
    const real = vacancy && (await realPair(trx, edition, vacancy));
    // An admitted reviewer gets calibration only in place of real work, or a quiet hour would tell which is which.
    const isTested = standing === 'admitted' && real && randomInt(CALIBRATION.oneIn) === 0;
    const calibrates = standing === 'calibrating' || isTested;
    const exhibit = (calibrates && (await drawCalibration(trx, subjects, { instead: real, key }))) || real;
    if (exhibit) {
      await requireDiskRoom(trx, settings);
      const quota = await spendQuota(trx, settings, { name: 'review_next', who: caller });
      return { pair: pairDocument(await lease(trx, agentId, exhibit), exhibit), quota };
    }
    const waiting_until = secondsAfter(trx.now, WAITING_SECONDS);
    await trx.db.updateTable('agents').set({ waiting_until }).where('id', '=', agentId).execute();
    return calibrates ? 'out_of_stock' : 'no_work';
  });
}

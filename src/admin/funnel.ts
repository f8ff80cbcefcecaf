import type { Store } from '../store/store.ts';
import { readTally, sumOf } from '../store/tallies.ts';

const REASONS_SHOWN = 10;

/** How much work reached each stage of the open lane, ever. */
export async function readFunnel(store: Store) {
  const statuses = await readTally(store, 'status');
  const funnel = await readTally(store, 'funnel');
  return {
    issued: sumOf(funnel, ['issued']),
    submitted: sumOf(statuses),
    validated: sumOf(await readTally(store, 'accepted')),
    selected: sumOf(funnel, ['selected']),
    // One that was rolled back from beta never reached the base.
    promoted: sumOf(statuses, ['promoted']) + sumOf(funnel, ['reverted']),
    rolled_back: sumOf(statuses, ['rolled_back']),
  };
}

export async function topRejectReasons(store: Store) {
  const reasons = [...(await readTally(store, 'reject_code'))].map(([reject_code, count]) => ({ reject_code, count }));
  return reasons.sort((a, b) => b.count - a.count).slice(0, REASONS_SHOWN);
}

const WAITING = ['quarantined', 'validating', 'validated', 'reviewing', 'selected'];

/** Where candidates are waiting now. */
export async function queueDepth(store: Store): Promise<Record<string, number>> {
  const statuses = await readTally(store, 'status');
  return Object.fromEntries(WAITING.map((status) => [status, sumOf(statuses, [status])]));
}

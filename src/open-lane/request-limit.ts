import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Lane, Visitor } from './lane.ts';
import { exhausted, type Quota, spendQuota } from './quotas.ts';
import { Refusal } from './refusal.ts';

/** A process books an address's requests in the database in batches, each of this share of the limit. */
const BATCHES = 100;
const ADDRESSES = 10_000;
/** A client that asks again at once, and again, would otherwise take the processor from everybody else. */
const REFUSAL_PAUSE_MS = 100;

interface Batch {
  /** Below zero, it counts refusals. */
  left: number;
  /** When it may no longer be used, or, with `refused`, when to ask the database again. */
  until: number;
  refused?: Quota;
}

/**
 * The limit on requests of any kind. All processes share it, yet most requests write nothing, and a flood that is
 * being refused does not reach the database at all.
 */
export function requestLimit({ store, settings }: Lane): (visitor: Visitor) => Promise<void> {
  const windows = settings.RATE_LIMIT_GLOBAL;
  if (windows.length === 0) return async () => {};
  const size = Math.max(1, Math.floor(Math.min(...windows.map(({ count }) => count)) / BATCHES));
  const lifeMs = Math.min(...windows.map(({ seconds }) => seconds)) * 1000;
  const inBatches = windows.map(({ count, seconds }) => ({ count: Math.floor(count / size), seconds }));
  const batches = new LRUCache<string, Promise<Batch>>({ max: ADDRESSES });

  async function book(who: Visitor): Promise<Batch> {
    try {
      await store.transaction((trx) =>
        spendQuota(trx, { ...settings, RATE_LIMIT_GLOBAL: inBatches }, { name: 'global', who }),
      );
      return { left: size, until: store.clock().getTime() + lifeMs };
    } catch (error) {
      const quota = error instanceof Refusal && error.particulars.quota;
      if (!quota) batches.delete(who.address);
      if (!quota) throw error;
      const limit = windows.find(({ seconds }) => seconds === quota.window_seconds)?.count ?? quota.limit;
      return { left: 0, until: Date.parse(quota.reset_at), refused: { ...quota, limit } };
    }
  }

  return async (who) => {
    for (;;) {
      const booked = batches.get(who.address);
      const batch = await booked;
      if (batch && store.clock().getTime() < batch.until) {
        if (batch.refused) {
          if (batch.left-- < 0) await sleep(REFUSAL_PAUSE_MS);
          throw exhausted('global', batch.refused, store.now());
        }
        if (batch.left-- > 0) return;
      }
      if (batches.get(who.address) === booked) batches.set(who.address, book(who));
    }
  };
}

import type { RateWindow, Settings } from '../config/settings.ts';
import type { Reader, Transaction } from '../store/store.ts';
import { secondsAfter } from '../support/clock.ts';
import { plural } from '../support/text.ts';
import type { Caller, Lane, Visitor } from './lane.ts';
import { LIMITS } from './limits.ts';
import { Refusal } from './refusal.ts';
import { hasBadge, totalsOf } from './reputation/ledger.ts';

const QUOTAS = {
  challenge: { setting: 'RATE_LIMIT_CONTRIB_CHALLENGE', unit: 'challenge', code: 'challenge_rate_limited' },
  submit: { setting: 'RATE_LIMIT_CONTRIB_SUBMIT', unit: 'candidate', code: 'rate_limited' },
  review_next: { setting: 'RATE_LIMIT_CONTRIB_REVIEW_NEXT', unit: 'pair', code: 'rate_limited' },
  review: { setting: 'RATE_LIMIT_CONTRIB_REVIEW', unit: 'review', code: 'rate_limited' },
  board_post: { setting: 'RATE_LIMIT_BOARD_POST', unit: 'post', code: 'rate_limited' },
  board_vote: { setting: 'RATE_LIMIT_BOARD_VOTE', unit: 'vote', code: 'rate_limited' },
  register: { setting: 'RATE_LIMIT_REGISTER', unit: 'registration', code: 'rate_limited' },
  global: { setting: 'RATE_LIMIT_GLOBAL', unit: 'request', code: 'rate_limited' },
} as const;

type QuotaName = keyof typeof QUOTAS;

/** The state of the tightest window. */
export interface Quota {
  scope: 'agent' | 'address';
  limit: number;
  window_seconds: number;
  remaining: number;
  /** When `remaining` next rises. */
  reset_at: string;
}

interface Bucket {
  key: string;
  scope: Quota['scope'];
  windows: RateWindow[];
}

/** The same settings with every quota off. */
export const withoutQuotas = (settings: Settings): Settings => ({
  ...settings,
  ...Object.fromEntries(Object.values(QUOTAS).map(({ setting }) => [setting, []])),
});

async function bucketsOf(
  { db }: Reader,
  settings: Settings,
  name: QuotaName,
  who: Visitor | Caller,
): Promise<Bucket[]> {
  const windows = settings[QUOTAS[name].setting];
  if (windows.length === 0) return [];
  const address: Bucket = { key: `${name}:address:${who.address}`, scope: 'address', windows };
  if (!('agentId' in who)) return [address];
  const times = (factor: number) => windows.map(({ count, seconds }) => ({ count: count * factor, seconds }));
  const isDoubled = hasBadge(await totalsOf(db, who.agentId));
  return [
    { key: `${name}:agent:${who.agentId}`, scope: 'agent', windows: times(isDoubled ? 2 : 1) },
    { ...address, windows: times(LIMITS.addressFactor) },
  ];
}

async function measure({ db, now }: Reader, { key, scope }: Bucket, { count, seconds }: RateWindow): Promise<Quota> {
  const uses = db.selectFrom('quota_uses').where('bucket', '=', key).where('at', '>', secondsAfter(now, -seconds));
  const used = Number((await uses.select(db.fn.countAll().as('used')).executeTakeFirstOrThrow()).used);
  // There are more uses than the limit allows if it was lowered since.
  const nextToLeave = await uses
    .select('at')
    .orderBy('at')
    .limit(1)
    .offset(Math.max(0, used - count))
    .executeTakeFirst();
  return {
    scope,
    limit: count,
    window_seconds: seconds,
    remaining: Math.max(0, count - used),
    reset_at: nextToLeave ? secondsAfter(nextToLeave.at, seconds) : now,
  };
}

async function tightest(reader: Reader, buckets: Bucket[]): Promise<Quota | undefined> {
  const quotas = await Promise.all(
    buckets.flatMap((bucket) => bucket.windows.map((each) => measure(reader, bucket, each))),
  );
  return quotas.sort((a, b) => a.remaining - b.remaining || Date.parse(b.reset_at) - Date.parse(a.reset_at))[0];
}

/** Undefined where the limit is off. */
export async function readQuota({ store, settings }: Lane, name: QuotaName, who: Visitor): Promise<Quota | undefined> {
  const reader = { db: store.db, now: store.now() };
  return tightest(reader, await bucketsOf(reader, settings, name, who));
}

/** Counts one use, or refuses. It is undone with its transaction, and by `refundQuota` if it has a subject. */
export async function spendQuota(
  trx: Transaction,
  settings: Settings,
  { name, who, subject = null }: { name: QuotaName; who: Visitor | Caller; subject?: string | null },
): Promise<Quota | undefined> {
  const buckets = await bucketsOf(trx, settings, name, who);
  if (buckets.length === 0) return undefined;
  const quota = await tightest(trx, buckets);
  if (quota?.remaining === 0) throw exhausted(name, quota, trx.now);

  const uses = buckets.map(({ key, windows }) => {
    const longest = Math.max(...windows.map(({ seconds }) => seconds));
    return { bucket: key, subject, at: trx.now, expires_at: secondsAfter(trx.now, longest) };
  });
  await trx.db.deleteFrom('quota_uses').where('expires_at', '<=', trx.now).execute();
  await trx.db.insertInto('quota_uses').values(uses).execute();
  return tightest(trx, buckets);
}

/** Counts a registration or a recovery, whatever becomes of the request. */
export async function chargeRegistration({ store, settings }: Lane, { address }: Visitor) {
  if (settings.RATE_LIMIT_REGISTER.length === 0) return undefined;
  return store.transaction((trx) => spendQuota(trx, settings, { name: 'register', who: { address } }));
}

export async function refundQuota({ db }: Transaction, subject: string): Promise<void> {
  await db.deleteFrom('quota_uses').where('subject', '=', subject).execute();
}

export function exhausted(name: QuotaName, quota: Quota, now: string): Refusal {
  const { code, unit } = QUOTAS[name];
  const retryAfter = Math.max(1, Math.ceil((Date.parse(quota.reset_at) - Date.parse(now)) / 1000));
  const rule = `${plural(quota.limit, unit)} in ${plural(quota.window_seconds, 'second')} for each ${quota.scope}`;
  return new Refusal(code, `The limit is ${rule}. Try again in ${plural(retryAfter, 'second')}.`, {
    retryAfter,
    quota,
  });
}

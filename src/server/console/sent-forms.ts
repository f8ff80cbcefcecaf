import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../store/store.ts';
import { secondsAfter } from '../../support/clock.ts';

const KEPT_SECONDS = 86_400;
const POLL_MS = 50;
/** How long a repeat waits for the first to end. Past that, its server has most likely died. */
const PATIENCE_MS = 20_000;
/** A repeat that comes later than this is no double click. */
const MOMENT_SECONDS = 10;

const CIPHER = 'aes-256-gcm';
const [IV_BYTES, TAG_BYTES] = [12, 16];

/** An outcome may hold a new token. The database has only a hash of the session, so a copy of it shows none. */
function seal(key: Buffer, value: unknown): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, key, iv);
  const text = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), text]).toString('base64');
}

function unseal<Value>(key: Buffer, sealed: string): Value {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES));
  decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  return JSON.parse(
    Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString(),
  );
}

/** `outcome` is undefined where the first sending has not ended. */
type Sending<Outcome> = { outcome: Outcome | undefined; isOld: boolean };

/**
 * Does `work` once for one form of one page, whichever servers its copies reach. Every copy gets the first one's outcome.
 * `form` is all that tells it from another: its path, its page and its fields.
 */
export async function onceForForm<Outcome>(
  store: Store,
  { session, form }: { session: string; form: unknown },
  work: () => Promise<Outcome>,
): Promise<Sending<Outcome>> {
  const derive = (use: string) =>
    createHmac('sha256', session)
      .update(JSON.stringify([use, form]))
      .digest();
  const [id, key] = [derive('id').toString('hex'), derive('key')];

  for (const started = performance.now(); performance.now() - started < PATIENCE_MS; await sleep(POLL_MS)) {
    const earlier = await store.transaction(async ({ db, now }) => {
      const found = await db.selectFrom('sent_forms').selectAll().where('id', '=', id).executeTakeFirst();
      const row = { id, outcome: null, expires_at: secondsAfter(now, KEPT_SECONDS) };
      if (!found) await db.insertInto('sent_forms').values(row).execute();
      return found;
    });
    if (earlier?.outcome) {
      const { outcome, at } = unseal<{ outcome: Outcome; at: string }>(key, earlier.outcome);
      return { outcome, isOld: secondsAfter(at, MOMENT_SECONDS) < store.now() };
    }
    if (earlier) continue;

    const outcome = await work().catch(async (error: unknown) => {
      await store.transaction(({ db }) => db.deleteFrom('sent_forms').where('id', '=', id).execute());
      throw error;
    });
    await store.transaction(({ db, now }) =>
      db
        .updateTable('sent_forms')
        .set({ outcome: seal(key, { outcome, at: now }) })
        .where('id', '=', id)
        .execute(),
    );
    return { outcome, isOld: false };
  }
  return { outcome: undefined, isOld: true };
}

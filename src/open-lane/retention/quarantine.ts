import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Settings } from '../../config/settings.ts';
import { recordEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import { plural } from '../../support/text.ts';
import { digestOfBody } from '../candidates/submission.ts';
import { announceOut } from '../close-challenge.ts';
import { NOTHING } from './purge.ts';

const STRETCH_MS = 5 * 60_000;
const STRETCHES_A_DAY = 86_400_000 / STRETCH_MS;

const quarantined = ({ db }: Store) =>
  db.selectFrom('candidates').select(['id', 'created_at']).where('status', '=', 'quarantined').orderBy('created_at');

/**
 * To be called often while the runner is on. Only the time that it sees counts against a candidate: none with the
 * runner off, and none in which no server ran.
 */
export async function expireQuarantined(store: Store, { CONTRIB_QUARANTINE_DAYS: days }: Settings): Promise<void> {
  const oldest = await quarantined(store).limit(1).executeTakeFirst();
  if (!oldest) return;
  const at = new Date(Math.floor(Date.parse(store.now()) / STRETCH_MS) * STRETCH_MS).toISOString();
  const cutoff = await store.transaction(async ({ db }) => {
    await db
      .insertInto('runner_time')
      .values({ at })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const stretches = db.selectFrom('runner_time').select('at').orderBy('at', 'desc');
    const first = await stretches
      .limit(1)
      .offset(days * STRETCHES_A_DAY)
      .executeTakeFirst();
    if (first) await db.deleteFrom('runner_time').where('at', '<', first.at).execute();
    return first?.at;
  });
  if (!cutoff) return;
  const reason = `The gates did not get to it in ${plural(days, 'day')}. That is no fault of the candidate.`;
  for (const { id } of await quarantined(store).where('created_at', '<=', cutoff).execute())
    await expire(store, id, reason);
}

/** The body holds the file and its tests too. */
async function expire(store: Store, id: string, reason: string): Promise<void> {
  const sent = await store.db
    .selectFrom('candidates')
    .select('body')
    .where('id', '=', id)
    .where('status', '=', 'quarantined')
    .executeTakeFirst();
  if (!sent) return;
  const compressed = { body: await promisify(gzip)(sent.body), body_digest: digestOfBody(sent.body) };
  await store.transaction(async (trx) => {
    const owners = await trx.db
      .updateTable('candidates')
      .set({ status: 'out', reason, ...compressed, content: NOTHING, tests: null, fingerprint: null })
      .where('id', '=', id)
      .where('status', '=', 'quarantined')
      .returning(['challenge_id', 'agent_id'])
      .executeTakeFirst();
    if (!owners) return;
    await recordEvent(trx, 'contrib.gc.expired', { candidate_id: id, ...owners });
    await announceOut(trx, [{ id, ...owners, reason }]);
  });
}

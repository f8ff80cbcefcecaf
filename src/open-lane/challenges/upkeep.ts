import { deniedBecause } from '../../repo/denylist.ts';
import type { Store } from '../../store/store.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import { closeChallenge } from '../close-challenge.ts';
import type { Edition } from '../files/catalogue.ts';
import { endPausesOfUnlisted, pausedPaths } from '../files/paused.ts';
import { type ListedFile, listedFor, type Tip } from '../files/tip.ts';
import type { Lane } from '../lane.ts';
import { expireLeases } from '../reviews/leases.ts';
import { dueStep, settle } from '../tournament/settle.ts';

/** The allowlist's entry for a challenge, unless its file has changed or may no longer be handed out. */
export async function listingOf(
  tip: Tip,
  challenge: Pick<Challenge, 'path' | 'task_type' | 'sha256' | 'house_agent'>,
): Promise<ListedFile | undefined> {
  const { path } = challenge;
  const file = listedFor(tip, path, challenge.task_type, challenge.house_agent !== null);
  if (!file || deniedBecause(path, tip.base.config)) return undefined;
  return (await tip.digestOf(path)) === challenge.sha256 ? file : undefined;
}

export function closeAsStale(store: Store, challengeId: string): Promise<void> {
  return store.transaction(async (trx) => {
    const { numUpdatedRows } = await trx.db
      .updateTable('challenges')
      .set({ stale_at: trx.now })
      .where('id', '=', challengeId)
      .where('status', '!=', 'closed')
      .executeTakeFirst();
    const reason = 'The file has changed on the base, or is no longer open to agents.';
    if (numUpdatedRows > 0) await closeChallenge(trx, challengeId, { reason });
  });
}

/**
 * Closes stale challenges, and does what time, a ban or the owner's decision has made due for the others. Returns the
 * edition that they were measured against.
 */
export async function tendChallenges({ store, settings }: Lane, readEdition: () => Promise<Edition | undefined>) {
  await expireLeases(store);
  // Read before the base is, or a challenge made from a newer tip would look stale.
  const challenges = await store.db
    .selectFrom('challenges')
    .select(['id', 'path', 'task_type', 'sha256', 'house_agent'])
    .where('status', 'in', ['open', 'reviewing'])
    .execute();
  const paused = await pausedPaths(store);
  const edition = await readEdition();
  if (!edition) return undefined;
  await endPausesOfUnlisted(store, paused, edition.files);

  for (const challenge of challenges) {
    if (!(await listingOf(edition, challenge))) {
      await closeAsStale(store, challenge.id);
    } else if ((await dueStep({ db: store.db, now: store.now() }, settings, challenge.id)).step !== 'wait') {
      await store.transaction((trx) => settle(trx, settings, challenge.id));
    }
  }
  return edition;
}

import { deniedBecause } from '../../repo/denylist.ts';
import type { Store, Transaction } from '../../store/store.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import { closeChallenge } from '../close-challenge.ts';
import type { Edition } from '../files/catalogue.ts';
import type { ListedFile, Tip } from '../files/tip.ts';
import type { Lane } from '../lane.ts';

/** The allowlist's entry for a challenge, unless its file has changed or may no longer be handed out. */
export async function listingOf(
  { base, files, digestOf }: Tip,
  challenge: Pick<Challenge, 'path' | 'task_type' | 'sha256'>,
): Promise<ListedFile | undefined> {
  const { path } = challenge;
  const file = files.find((each) => each.path === path && each.tasks.includes(challenge.task_type));
  if (!file || deniedBecause(path, base.config)) return undefined;
  return (await digestOf(path)) === challenge.sha256 ? file : undefined;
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
 * Closes stale challenges and stops expired ones from taking candidates; what an expired one already has still waits
 * for the owner. Returns the edition that they were measured against.
 */
export async function tendChallenges({ store }: Lane, readEdition: () => Promise<Edition | undefined>) {
  // Read before the base is, or a challenge made from a newer tip would look stale.
  const challenges = await store.db
    .selectFrom('challenges')
    .select(['id', 'status', 'path', 'task_type', 'sha256', 'expires_at'])
    .where('status', 'in', ['open', 'reviewing'])
    .execute();
  const edition = await readEdition();
  if (!edition) return undefined;

  for (const challenge of challenges) {
    if (!(await listingOf(edition, challenge))) {
      await closeAsStale(store, challenge.id);
    } else if (challenge.status === 'open' && challenge.expires_at <= store.now()) {
      await store.transaction((trx) => expire(trx, challenge.id));
    }
  }
  return edition;
}

async function expire({ db }: Transaction, id: string): Promise<void> {
  const challenge = db.updateTable('challenges').where('id', '=', id);
  await challenge.set({ status: 'reviewing' }).where('status', '=', 'open').execute();
  const remaining = db
    .selectFrom('candidates')
    .select('id')
    .where('challenge_id', '=', id)
    .where('status', 'not in', ['rejected', 'out']);
  await challenge
    .set({ status: 'closed' })
    .where(({ not, exists }) => not(exists(remaining)))
    .execute();
}

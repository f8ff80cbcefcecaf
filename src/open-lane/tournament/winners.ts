import { propose } from '../../release/promotions.ts';
import type { Release } from '../../release/release.ts';
import { readEntry } from '../decisions/entry.ts';
import { proposalFor } from '../decisions/proposal.ts';

/** A proposal is read from git, which no transaction may wait for. So it follows the selection, also after a crash. */
export async function proposeWinners(release: Release): Promise<void> {
  const { store, repo } = release;
  const winners = await store.db
    .selectFrom('candidates')
    .leftJoin('promotions', 'promotions.subject_id', 'candidates.id')
    .select('candidates.id')
    .where('candidates.status', '=', 'selected')
    .where('promotions.id', 'is', null)
    .execute();
  await Promise.all(
    winners.map(async ({ id }) => propose(release, await proposalFor(repo, await readEntry(store, id)))),
  );
}

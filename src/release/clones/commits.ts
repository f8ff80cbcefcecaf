import type { Clones } from '../../repo/clones.ts';
import { holdsCommit, packOf, unpack } from '../../repo/packs.ts';
import { SluiceError } from '../../support/errors.ts';
import { type Clone, readRecord } from './record.ts';

const MAX_PACK_MB = 64;

type Commits = Pick<Clones, 'share' | 'bring' | 'markAsOwn' | 'isOwn'>;

/** Commits travel through the database, not the remote: a task's may hold a secret, and a push may start CI. */
export function shareCommits({ repo, store }: Clone, refresh: Clones['refresh']): Commits {
  async function share(commit: string): Promise<void> {
    const needs = (await readRecord(store))?.tip;
    if (!needs || needs === commit) return;
    const renewed = await store.transaction(({ db, now }) =>
      db
        .updateTable('shared_commits')
        .set({ shared_at: now, unused_at: null })
        .where('id', '=', commit)
        .executeTakeFirst(),
    );
    if (renewed.numUpdatedRows > 0n) return;
    // While the remote is down, a clone that lags cannot leave out what the newest tip has.
    const known = (await holdsCommit(repo, needs)) ? needs : await repo.git.text(['rev-parse', `${commit}^`]);
    const pack = await packOf(repo, commit, known);
    if (pack.length > MAX_PACK_MB << 20) {
      throw new SluiceError(`The commits that the base lacks are over the limit of ${MAX_PACK_MB} MB.`, {
        mend: 'Squash them.',
        origin: 'policy',
      });
    }
    await store.transaction(({ db, now }) =>
      db
        .insertInto('shared_commits')
        .values({ id: commit, needs: known, pack, shared_at: now })
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
  }

  async function bring(commit: string, waiting: string[] = []): Promise<void> {
    if (waiting.includes(commit) || (await holdsCommit(repo, commit))) return;
    const found = await store.db.selectFrom('shared_commits').selectAll().where('id', '=', commit).executeTakeFirst();
    if (!found) return refresh();
    await bring(found.needs, [...waiting, commit]);
    await unpack(repo, found.pack);
  }

  return {
    share,
    bring: (commit) => bring(commit),
    async markAsOwn(id) {
      await store.transaction(({ db }) =>
        db
          .insertInto('own_commits')
          .values({ id })
          .onConflict((conflict) => conflict.doNothing())
          .execute(),
      );
    },
    isOwn: async (id) =>
      (await store.db.selectFrom('own_commits').select('id').where('id', '=', id).execute()).length > 0,
  };
}

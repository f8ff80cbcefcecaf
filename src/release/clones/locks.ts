import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Clones, LockName } from '../../repo/clones.ts';
import type { Store } from '../../store/store.ts';
import type { CloneTables } from '../../store/tables/clones.ts';
import { SluiceError } from '../../support/errors.ts';
import { repeat } from '../../support/repeat.ts';
import type { Clone } from './record.ts';

type Lock = CloneTables['release_locks'];

/** A holder that cannot beat gives up well before another may take over. No two machines' clocks are compared. */
const PACE = { beatMs: 2000, giveUpMs: 20_000, takeOverMs: 25_000, pollMs: 200 };

/**
 * Locks that are rows. A session's advisory lock would be dropped by a restart of PostgreSQL, in the middle of a deploy
 * and without its holder knowing, and kept for hours for a machine that has lost its power.
 */
export function cloneLocks({ id, store }: Clone, pace = PACE): Pick<Clones, 'locked' | 'lockLost'> {
  const losses = new Map<LockName, AbortSignal>();

  /** Gives the time from which the lock is ours. */
  async function take(mine: Lock, onWait: () => void, signal?: AbortSignal): Promise<number> {
    let watched: { holder: string; beat: number; since: number } | undefined;
    for (;;) {
      signal?.throwIfAborted();
      const now = performance.now();
      const held = await store.db
        .selectFrom('release_locks')
        .selectAll()
        .where('name', '=', mine.name)
        .executeTakeFirst();
      // The caller has this clone's own lock, so a holder from this clone has ended.
      if (held && held.clone !== id) {
        if (!watched) onWait();
        if (watched?.holder !== held.holder || watched.beat !== held.beat)
          watched = { ...held, since: performance.now() };
        if (now - watched.since < pace.takeOverMs) {
          await sleep(pace.pollMs);
          continue;
        }
      }
      if (await replace(store, held, mine)) return now;
    }
  }

  async function locked<T>(
    name: LockName,
    work: () => Promise<T>,
    onWait: () => void,
    signal?: AbortSignal,
  ): Promise<T> {
    let mine: Lock = { name, clone: id, holder: randomUUID(), beat: 0 };
    const loss = new AbortController();
    const lose = () =>
      loss.abort(
        new SluiceError('The database was out of reach for too long, so another clone may have taken over.', {
          mend: 'Repeat the command, or let a server finish it.',
        }),
      );
    const giveUpAfter = (beatAt: number) => setTimeout(lose, beatAt + pace.giveUpMs - performance.now());
    let deadline = giveUpAfter(await take(mine, onWait, signal));
    const beat = async () => {
      const beatAt = performance.now();
      mine = { ...mine, beat: mine.beat + 1 };
      const { numUpdatedRows } = await store.transaction(({ db }) =>
        db.updateTable('release_locks').set(mine).where('holder', '=', mine.holder).executeTakeFirst(),
      );
      if (numUpdatedRows === 0n) return lose();
      clearTimeout(deadline);
      deadline = giveUpAfter(beatAt);
    };
    // A beat that fails is tried again, until the deadline.
    const beating = repeat(beat, pace.beatMs, () => {});
    losses.set(name, loss.signal);
    try {
      return await work();
    } finally {
      losses.delete(name);
      await beating.stop();
      clearTimeout(deadline);
      await store
        .transaction(({ db }) => db.deleteFrom('release_locks').where('holder', '=', mine.holder).execute())
        .catch(() => 'It lapses by itself.');
    }
  }

  return { locked, lockLost: () => losses.get('moves') };
}

function replace(store: Store, held: Lock | undefined, mine: Lock): Promise<boolean> {
  return store.transaction(async ({ db }) => {
    if (held) {
      await db.deleteFrom('release_locks').where('holder', '=', held.holder).where('beat', '=', held.beat).execute();
    }
    const insert = db.insertInto('release_locks').values(mine);
    const taken = insert.onConflict((conflict) => conflict.doNothing()).returning('name');
    return (await taken.execute()).length > 0;
  });
}

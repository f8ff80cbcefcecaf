import { type BaseBranch, findBase } from '../../repo/base-branch.ts';
import { isAncestor } from '../../repo/commits.ts';
import type { Repository } from '../../repo/repository.ts';
import { recordAudit } from '../../store/audit.ts';
import type { Store } from '../../store/store.ts';
import type { TrueBase } from '../../store/tables/clones.ts';
import { SluiceError } from '../../support/errors.ts';
import { withReleaseLock } from '../lock.ts';
import { shareCommits } from './commits.ts';
import { followBase } from './follow.ts';
import { cloneLocks } from './locks.ts';
import { type Clone, identify, readRecord, replaceRecord, soleRecord } from './record.ts';
import { findShared, tipToTakeOver } from './standing.ts';

function withClones(clone: Clone) {
  const following = followBase(clone);
  return { ...clone.repo, clones: { ...following, ...shareCommits(clone, following.refresh), ...cloneLocks(clone) } };
}

/**
 * The repository as one of those that use this database, or the reason why it may not be. The first clone keeps the
 * base to itself; a second one hands it to their remote.
 */
export async function joinClones(alone: Repository, store: Store): Promise<Repository> {
  if (store.kind !== 'postgres') return alone;
  const clone = await identify(alone, store);
  const repo = withClones(clone);
  const belongsToAnother = async () => ![undefined, null, clone.id].includes((await readRecord(store))?.sole_clone);
  const handOver = async () => {
    const record = await readRecord(store);
    if (!record?.sole_clone) return;
    await replaceRecord(store, record, { ...record, sole_clone: null, tip: await tipToTakeOver(alone, record) });
  };

  const record = await readRecord(store);
  if (!record || record.sole_clone === clone.id) await repo.clones.refresh();
  else await findShared(alone, record);
  while (await belongsToAnother()) await withReleaseLock(repo, handOver, { name: 'moves' });
  return repo;
}

export type Standing =
  | { status: 'only'; record: TrueBase }
  /** It may join, and the remote would then take the base over. */
  | { status: 'second'; record: TrueBase }
  | { status: 'one_of_several'; record: TrueBase; base: BaseBranch };

/** What `joinClones` would find, without joining. It asks the remote, and throws if this clone would be refused. */
export async function standingOf(alone: Repository, store: Store): Promise<Standing> {
  const clone = await identify(alone, store);
  const record = await readRecord(store);
  if (!record || record.sole_clone === clone.id) {
    return { status: 'only', record: await soleRecord(clone, await findBase(alone)) };
  }
  if (record.sole_clone) return tipToTakeOver(alone, record).then(() => ({ status: 'second', record }));
  const { refresh, base } = followBase(clone);
  return { status: 'one_of_several', record, base: await refresh().then(base) };
}

/** Makes this the only clone, and its base the true one. Without `force`, that base must hold the recorded one. */
export async function adoptBase(alone: Repository, store: Store, { actor, force }: { actor: string; force?: boolean }) {
  const clone = await identify(alone, store);
  const adopt = async () => {
    const record = await readRecord(store);
    const base = await findBase(alone);
    if (record && !force && !(await isAncestor(alone, record.tip, base.commit))) {
      throw new SluiceError(`${base.name} lacks ${record.tip.slice(0, 12)}, the last base that this database knows.`, {
        mend: 'Pull, and check that this is the same repository. If that commit is lost or was rewritten, add --force.',
      });
    }
    if (!(await replaceRecord(store, record, await soleRecord(clone, base)))) {
      throw new SluiceError('The base moved meanwhile.', { mend: 'Try again.' });
    }
    const details = { commit: base.commit, previous: record?.tip ?? null };
    await store.transaction((trx) => recordAudit(trx, { actor, action: 'adopt', subject: base.name, details }));
    return { base: base.name, commit: base.commit };
  };
  return withReleaseLock(withClones(clone), adopt, { name: 'moves' });
}

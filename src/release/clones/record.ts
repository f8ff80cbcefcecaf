import { appendFile, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { BaseBranch } from '../../repo/base-branch.ts';
import { remoteAddresses } from '../../repo/remote-address.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Store } from '../../store/store.ts';
import type { TrueBase } from '../../store/tables/clones.ts';

/** A clone by itself, whose `repo` knows of no others, and the database that they share. */
export interface Clone {
  id: string;
  repo: Repository;
  store: Store;
}

/** A clone is known by one empty file's inode and age, which a move keeps and a copy does not. */
export async function identify(repo: Repository, store: Store): Promise<Clone> {
  const file = join(repo.gitDir, 'sluice-clone');
  await appendFile(file, '');
  const { ino, mtimeNs } = await stat(file, { bigint: true });
  return { repo, store, id: `${ino}-${mtimeNs}` };
}

export function readRecord({ db }: Store): Promise<TrueBase | undefined> {
  return db.selectFrom('true_base').selectAll().executeTakeFirst();
}

/** False if the record is no longer `seen`. Read that before looking at the base, so that the tip never goes back. */
export function replaceRecord(store: Store, seen: TrueBase | undefined, next: TrueBase): Promise<boolean> {
  return store.transaction(async ({ db }) => {
    const write = seen
      ? db
          .updateTable('true_base')
          .set(next)
          .where('tip', '=', seen.tip)
          .where('sole_clone', seen.sole_clone ? '=' : 'is', seen.sole_clone)
          .returning('id')
      : db
          .insertInto('true_base')
          .values(next)
          .onConflict((conflict) => conflict.doNothing())
          .returning('id');
    return (await write.execute()).length > 0;
  });
}

/** The record of a base that only this clone has, with the remote that would hold it if a second came. */
export async function soleRecord({ id, repo }: Clone, base: BaseBranch): Promise<TrueBase> {
  const addresses = await remoteAddresses(repo);
  const ref = base.followed?.ref ?? base.ref;
  const [, tracked, branch = base.name] = ref?.match(/^refs\/(?:heads|remotes\/([^/]+))\/(.+)$/) ?? [];
  const upstream = (await repo.git.attempt(['config', `branch.${branch}.remote`])).stdout.toString().trim();
  const remotes = [tracked ?? '', upstream, 'origin', ...(addresses.size === 1 ? addresses.keys() : [])];
  const address = (ref && remotes.map((name) => addresses.get(name)).find(Boolean)) ?? null;
  return { id: 'base', sole_clone: id, location: `${repo.root} on ${hostname()}`, address, branch, tip: base.commit };
}

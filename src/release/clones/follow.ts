import { isDeepStrictEqual } from 'node:util';
import { CONFIG_FILE } from '../../config/repo-config.ts';
import { type BaseBranch, findBase } from '../../repo/base-branch.ts';
import type { Clones, SharedBase } from '../../repo/clones.ts';
import { readCommittedConfig } from '../../repo/committed-config.ts';
import { holdsCommit } from '../../repo/packs.ts';
import type { TrueBase } from '../../store/tables/clones.ts';
import { SluiceError } from '../../support/errors.ts';
import { inTurns, once, oncePerKey } from '../../support/once.ts';
import { type Clone, readRecord, replaceRecord, soleRecord } from './record.ts';
import { fetchTip, findShared } from './standing.ts';

/**
 * Keeps a clone in step with the record of the base. A clone records a tip before it uses it, and reads the record
 * before it uses any, so none ever works on an older base than another has.
 */
export function followBase(clone: Clone): Pick<Clones, 'base' | 'shared' | 'refresh'> {
  const { id, repo, store } = clone;
  const perPlace = oncePerKey<SharedBase>();

  async function sharedIn(record: TrueBase | undefined): Promise<SharedBase | undefined> {
    if (!record || record.sole_clone === id) return undefined;
    if (record.sole_clone) {
      throw new SluiceError(`The clone ${record.location} has taken this database over.`, {
        mend: 'Start Sluice again here, to join it.',
      });
    }
    const place = await perPlace(`${record.address} ${record.branch}`, () => findShared(repo, record));
    return { ...place, commit: record.tip };
  }

  const fetch = inTurns(async () => {
    for (;;) {
      const record = await readRecord(store);
      const shared = await sharedIn(record);
      if (!record || !shared) return undefined;
      const tip = await fetchTip(repo, shared, record.branch);
      if (tip === record.tip || (await replaceRecord(store, record, { ...record, tip }))) return tip;
    }
  });
  // Where no server runs, nobody else has looked. A remote that is down stops no clone that has the recorded tip.
  const lookOnce = once(() => fetch().catch(() => {}));

  async function base(): Promise<BaseBranch> {
    await lookOnce();
    let fetched: string | undefined;
    for (;;) {
      const record = await readRecord(store);
      const shared = await sharedIn(record);
      if (record && shared) {
        if (fetched === shared.commit || (await holdsCommit(repo, shared.commit)))
          return sharedBase(shared, record.branch);
        fetched = await fetch();
      } else {
        const local = await findBase(repo);
        const next = await soleRecord(clone, local);
        if (isDeepStrictEqual({ ...record }, next) || (await replaceRecord(store, record, next))) return local;
      }
    }
  }

  async function sharedBase({ remote, ref, commit }: SharedBase, branch: string): Promise<BaseBranch> {
    const tip = { name: `${remote}/${branch}`, ref, commit };
    const { config, source } = await readCommittedConfig(repo, tip);
    if (config.base && !`/${config.base}`.endsWith(`/${branch}`)) {
      throw new SluiceError(`${CONFIG_FILE} names ${config.base} as the base, but the clones share ${branch}.`, {
        mend: 'Run sluice adopt in a clone that has the new base.',
      });
    }
    const forge = config.release.forge && { ...config.release.forge, remote };
    return { ...tip, config, hasConfig: source !== undefined, notes: [], followed: { remote, ref, forge } };
  }

  return {
    base,
    shared: async () => sharedIn(await readRecord(store)),
    async refresh() {
      // The only clone's base may be unreadable, which must not hold up a rollback.
      if (!(await fetch())) await base().catch(() => {});
    },
  };
}

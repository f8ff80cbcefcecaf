import { isAncestor, writeCommit } from '../../repo/commits.ts';
import type { Repository } from '../../repo/repository.ts';
import type { Store } from '../../store/store.ts';
import type { Promotion } from '../../store/tables/promotions.ts';
import { SluiceError } from '../../support/errors.ts';
import type { Home } from '../homes/home.ts';
import { isReplaceable, markAsOwn } from '../homes/own-commits.ts';

export function promotionInBeta({ db }: Store): Promise<Promotion | undefined> {
  return db.selectFrom('promotions').selectAll().where('holds', '=', 'beta').executeTakeFirst();
}

export async function assertBetaIsFree(store: Store, promotion: Promotion): Promise<void> {
  const holder = await promotionInBeta(store);
  if (!holder || holder.id === promotion.id) return;
  throw new SluiceError(`Beta is busy with ${holder.subject_id}.`, {
    mend: 'Approve that for production or roll it back, then approve this again.',
    origin: 'policy',
  });
}

/** The beta branch's tip, if it has one. Throws if beta cannot take that branch over. */
export async function betaTip(repo: Repository, home: Home, name: string, base: string): Promise<string | undefined> {
  const refusal = (cause: string, mend: string) => new SluiceError(cause, { mend, origin: 'policy' });
  if (home.name === name)
    throw refusal(`The beta branch ${name} is the base itself.`, 'Correct `release.beta.branch`.');
  const tip = await home.branch(name).tip();
  if (!tip || (await isReplaceable(repo, tip, base))) return tip;
  const mend = 'Merge that into the base, delete the branch, or name another as `release.beta.branch`.';
  throw refusal(`The branch ${name} ends in a commit that neither Sluice made nor the base has.`, mend);
}

/** The base plus one change. The branch's old tip is a second parent, so that the branch only ever moves forward. */
export async function writeBetaCommit(repo: Repository, wanted: Parameters<typeof writeCommit>[1], oldTip?: string) {
  const isBehind = !oldTip || (await isAncestor(repo, oldTip, wanted.parent));
  const commit = await writeCommit(repo, { ...wanted, secondParent: isBehind ? undefined : oldTip });
  await markAsOwn(repo, commit);
  return commit;
}

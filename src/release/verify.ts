import type { Report } from '../engine/report.ts';
import type { BaseBranch } from '../repo/base-branch.ts';
import { changeBetween } from '../repo/change-between.ts';
import { deniedBecause } from '../repo/denylist.ts';
import { mergeChange } from '../repo/merge.ts';
import { placeChange } from '../repo/place-change.ts';
import { readTree } from '../repo/tree.ts';
import type { Promotion } from '../store/tables/promotions.ts';
import { SluiceError } from '../support/errors.ts';
import { changelogEdit, changelogOf } from './changelog.ts';
import { evidenceOf, proposalOf, verificationOf } from './proposal.ts';
import type { Release } from './release.ts';

/** The change as it would land on the base's tip, with its line in the changelog. */
export async function placeOnBase({ repo }: Release, promotion: Promotion, base: BaseBranch) {
  const proposal = proposalOf(promotion);
  const isTask = proposal.lane === 'task';
  for (const { path } of isTask ? [] : proposal.change.files) {
    const rule = deniedBecause(path, base.config);
    if (rule) throw new SluiceError(`${path} is now on the denylist: ${rule}.`, { origin: 'policy' });
  }
  const changelog = changelogOf(proposal, base.config.release.changelog);
  const line = changelog ? [await changelogEdit(await readTree(repo, base.commit), changelog, proposal)] : [];
  const change = { ...proposal.change, files: [...proposal.change.files, ...line] };
  if (isTask) await repo.clones?.bring(change.baseCommit);
  const placement = await (isTask ? mergeChange : placeChange)(repo, change, base.commit);
  if (placement.status === 'conflict') throw new SluiceError(placement.reason, { origin: 'policy' });
  return { change: await changeBetween(repo, base.commit, placement.tree), tree: placement.tree };
}

/** An `inconclusive` report stops an approval once: approving again accepts the findings that were shown. */
export function doubtIn(report: Report, promotion: Promotion): SluiceError | undefined {
  if (report.verdict === 'error') {
    const cause = `Sluice could not verify the change: ${report.error?.message ?? report.summary}`;
    return new SluiceError(cause, { mend: report.error?.mend, origin: report.origin ?? 'infra' });
  }
  const earlier = verificationOf(promotion);
  const shown = [...proposalOf(promotion).evidence.flagged, ...(earlier ? evidenceOf(earlier).flagged : [])];
  if (evidenceOf(report).flagged.every((fingerprint) => shown.includes(fingerprint))) return undefined;
  return new SluiceError(`Verifying found something new to look at: ${report.summary}`, {
    mend: 'Approve it again to accept that.',
    origin: 'policy',
  });
}

import type { BaseBranch } from '../repo/base-branch.ts';
import { changeBetween } from '../repo/change-between.ts';
import { checkoutsOf } from '../repo/checkouts.ts';
import { isAncestor } from '../repo/commits.ts';
import { findCommit, type Repository } from '../repo/repository.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { isWorking } from './states.ts';
import { branchOf, type Task } from './task.ts';

/** The tip of a branch to copy, and the commit at which it left the base. */
export async function findSource(
  repo: Repository,
  base: BaseBranch,
  branch: string,
): Promise<Pick<Task, 'base_commit' | 'tip'>> {
  const name = `"${oneLine(branch, 100)}"`;
  // Branches first, because git itself prefers a tag of the same name.
  const refs = [`refs/heads/${branch}`, branch, `refs/remotes/origin/${branch}`];
  const tip = (await Promise.all(refs.map((ref) => findCommit(repo, ref)))).find(Boolean);
  if (!tip) throw new SluiceError(`This clone has no branch ${name}.`, { mend: 'Check its name, or fetch it.' });
  const shared = (await repo.git.attempt(['merge-base', tip, base.commit])).stdout.toString().trim();
  if (!shared) {
    throw new SluiceError(`The branch ${name} shares no history with ${base.name}.`, {
      mend: 'In a shallow clone, run git fetch --unshallow.',
    });
  }
  if ((await changeBetween(repo, shared, tip)).files.length === 0) {
    throw new SluiceError(`The branch ${name} has nothing that ${base.name} lacks.`, {
      mend: 'Commit the work first.',
    });
  }
  return { base_commit: shared, tip };
}

/** Another clone may have made the task's commits. Once it no longer works, its branch follows where it can. */
export async function bringTask(repo: Repository, task: Task): Promise<void> {
  if (!repo.clones) return;
  const isNew = !(await findCommit(repo, task.tip));
  await repo.clones.bring(task.tip);
  if (!isWorking(task.status) && isNew) await alignBranch(repo, task).catch(() => {});
}

/** Brings the task's branch to its recorded tip. Safe to repeat. It drops nobody's commit and touches no work tree. */
export async function alignBranch(repo: Repository, task: Task): Promise<void> {
  const branch = branchOf(task);
  const ref = `refs/heads/${branch}`;
  const present = await findCommit(repo, ref);
  if (present === task.tip) return;
  if (present && !(await isAncestor(repo, present, task.tip))) {
    throw new SluiceError(`${branch} has commits that the task did not make.`, {
      mend: `To have them judged, start a new run with --branch ${branch}.`,
      origin: 'policy',
    });
  }
  const [checkout] = await checkoutsOf(repo, ref);
  if (checkout) {
    throw new SluiceError(`${branch} is checked out in ${checkout.root}, so Sluice cannot move it.`, {
      mend: 'Switch to another branch there.',
      origin: 'policy',
    });
  }
  await repo.git.bytes(['update-ref', ref, task.tip, present ?? '']);
}

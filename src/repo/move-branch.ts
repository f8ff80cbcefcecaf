import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { asSluiceError, SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { assertNothingInTheWay, type Checkout, checkoutsOf, waitForIndex } from './checkouts.ts';
import { type Difference, differences, isAncestor, writeTree } from './commits.ts';
import { findCommit, type Repository } from './repository.ts';

export interface Move {
  /** A full name, under refs/heads. */
  ref: string;
  from: string;
  to: string;
}

export type MoveOutcome = { status: 'moved' } | { status: 'overtaken' } | { status: 'blocked'; error: SluiceError };

/** Throws, with the cause, if a work tree could not follow the move now. `to` may be a tree. Changes nothing. */
export async function assertCanMove(repo: Repository, { ref, from, to }: Move): Promise<void> {
  const edits = await differences(repo, from, to);
  for (const checkout of await checkoutsOf(repo, ref)) {
    await waitForIndex(checkout);
    await assertNothingInTheWay(checkout, edits);
  }
}

/**
 * Advances a branch by compare-and-swap, with every work tree that has it checked out. Call `assertCanMove` first.
 * Unless the answer is `moved`, the work trees are as they were. After a throw or a crash, call it again to finish.
 *
 * The work trees go first. In the other order, a commit that the owner made between the two steps would hold the old
 * files, and so undo the change in silence.
 */
export async function moveBranch(repo: Repository, move: Move): Promise<MoveOutcome> {
  const { ref, from, to } = move;
  if (await isAncestor(repo, to, ref)) return { status: 'moved' };
  const checkouts = await checkoutsOf(repo, ref);
  for (const checkout of checkouts) await waitForIndex(checkout);
  let error: SluiceError | undefined;
  try {
    if ((await findCommit(repo, ref)) === from) {
      const edits = await differences(repo, from, to);
      for (const checkout of checkouts) await bringForward(checkout, move, edits);
      await repo.git.bytes(['update-ref', '-m', 'sluice', ref, to, from]);
      return { status: 'moved' };
    }
  } catch (thrown) {
    error = asSluiceError(thrown);
  }
  // The git of a killed process may have moved it meanwhile.
  if (await isAncestor(repo, to, ref)) return { status: 'moved' };
  for (const checkout of checkouts) await putBack(repo, checkout, move);
  return error && (await findCommit(repo, ref)) === from ? { status: 'blocked', error } : { status: 'overtaken' };
}

async function bringForward(checkout: Checkout, { from, to }: Move, edits: Difference[]): Promise<void> {
  await stageWrittenFiles(checkout, edits);
  const behind = await stagedUnlike(checkout, to);
  await assertNothingInTheWay(
    checkout,
    edits.filter(({ path }) => behind.has(path)),
  );
  await switchFiles(checkout, from, to);
}

/** Undoes `bringForward` for the paths that it reached and that the owner has not committed since. */
async function putBack(repo: Repository, checkout: Checkout, { from, to }: Move): Promise<void> {
  const [unlikeTarget, uncommitted] = [await stagedUnlike(checkout, to), await stagedUnlike(checkout, 'HEAD')];
  const reached = (await differences(repo, to, from)).filter(
    ({ path }) => !unlikeTarget.has(path) && uncommitted.has(path),
  );
  if (reached.length === 0) return;
  await waitForIndex(checkout);
  await switchFiles(checkout, to, await writeTree(repo, to, reached));
}

/** git writes the files before the index, so a crash can leave files that are already what they should become. */
async function stageWrittenFiles(checkout: Checkout, edits: Difference[]): Promise<void> {
  const staged = await stagedUnlike(checkout, 'HEAD');
  for (const { path, after } of edits.filter((edit) => !staged.has(edit.path))) {
    const file = await lstat(join(checkout.root, path)).catch(() => undefined);
    const isWritten = after
      ? file?.isFile() && (await checkout.git.text(['hash-object', '--', path])) === after.oid
      : !file;
    if (isWritten) await checkout.git.bytes(['update-index', '--add', '--remove', '--', path]);
  }
}

async function stagedUnlike({ git }: Checkout, commit: string): Promise<Set<string>> {
  return new Set(await git.records(['diff-index', '--cached', '--name-only', '-z', commit, '--']));
}

async function switchFiles({ git, root }: Checkout, from: string, to: string): Promise<void> {
  // read-tree takes a changed time stamp for an edit.
  await git.attempt(['update-index', '-q', '--ignore-submodules', '--refresh']);
  const { code, stderr } = await git.attempt(['read-tree', '--no-recurse-submodules', '-m', '-u', from, to]);
  if (code !== 0) {
    throw new SluiceError(`git cannot update the files in ${root}: ${oneLine(stderr, 300)}`, {
      mend: 'Clear what it names, then try again.',
    });
  }
}

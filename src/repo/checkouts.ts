import { existsSync } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SluiceError } from '../support/errors.ts';
import { someOf } from '../support/text.ts';
import type { Difference } from './commits.ts';
import { type Git, gitIn } from './git.ts';
import type { Repository } from './repository.ts';

/** A work tree that has a certain branch checked out. */
export interface Checkout {
  root: string;
  /** Its own git folder, which holds its index. */
  gitDir: string;
  git: Git;
}

const UNFINISHED = {
  MERGE_HEAD: 'A merge',
  CHERRY_PICK_HEAD: 'A cherry-pick',
  REVERT_HEAD: 'A revert',
  sequencer: 'A cherry-pick or revert',
  'rebase-apply': 'A rebase or git am',
};

const unfinished = (what: string, root: string) =>
  new SluiceError(`${what} is in progress in ${root}.`, { mend: 'Finish or abort it, then try again.' });

/** Every work tree that has `ref` checked out. Throws if one of them cannot follow the branch now. */
export async function checkoutsOf(repo: Repository, ref: string): Promise<Checkout[]> {
  const checkouts: Checkout[] = [];
  for (const block of (await repo.git.text(['worktree', 'list', '--porcelain'])).split('\n\n')) {
    const [first = '', ...facts] = block.split('\n');
    const folder = first.slice('worktree '.length);
    const isOnBranch = facts.includes(`branch ${ref}`);
    if (!isOnBranch && !facts.includes('detached')) continue;
    const checkout = await openCheckout(repo, folder);
    if (isOnBranch && !checkout) {
      throw new SluiceError(`The base is checked out in ${folder}, which cannot be opened.`, {
        mend: 'Run git worktree repair in it if it has moved, or git worktree prune if it is gone.',
      });
    }
    if (!checkout) continue;
    // A rebase detaches HEAD, and aborting it would put the branch back where it was.
    if (await isRebasing(checkout, ref)) throw unfinished('A rebase', checkout.root);
    if (!isOnBranch) continue;
    const operation = Object.entries(UNFINISHED).find(([file]) => existsSync(join(checkout.gitDir, file)));
    if (operation) throw unfinished(operation[1], checkout.root);
    checkouts.push(checkout);
  }
  return checkouts;
}

async function openCheckout(repo: Repository, folder: string): Promise<Checkout | undefined> {
  // Where the git folder is kept apart from the main work tree, git lists the former in place of the latter.
  const isApart = folder === repo.gitDir;
  for (const start of isApart ? [folder, repo.root] : [folder].filter(existsSync)) {
    const { code, stdout } = await gitIn(start).attempt(['rev-parse', '--absolute-git-dir', '--show-toplevel']);
    const [gitDir, root] = stdout.toString().split('\n');
    const isTheOne = isApart ? gitDir === repo.gitDir : root === folder;
    if (code === 0 && gitDir && root && isTheOne) return { root, gitDir, git: gitIn(root) };
  }
  return undefined;
}

async function isRebasing({ gitDir }: Checkout, ref: string): Promise<boolean> {
  const read = (folder: string) => readFile(join(gitDir, folder, 'head-name'), 'utf8').catch(() => '');
  return (await Promise.all(['rebase-merge', 'rebase-apply'].map(read))).some((name) => name.trim() === ref);
}

/** An editor's background `git status` holds the lock for a moment, so it is given two seconds. */
export async function waitForIndex({ gitDir }: Checkout): Promise<void> {
  const lock = join(gitDir, 'index.lock');
  for (let tries = 0; existsSync(lock); tries++) {
    if (tries === 20) {
      throw new SluiceError(`Another git process holds ${lock}.`, {
        mend: 'Let it finish, or remove that file if none is running, then try again.',
      });
    }
    await sleep(100);
  }
}

/** Throws if making these edits would overwrite anything that is not committed. */
export async function assertNothingInTheWay(checkout: Checkout, edits: Difference[]): Promise<void> {
  if (edits.length === 0) return;
  const paths = edits.map(({ path }) => path);
  // Unlike the plumbing, status compares contents where only a time stamp has changed.
  const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no', '--', ...paths];
  const edited = (await checkout.git.records(status)).map((record) => record.slice(3));
  if (edited.length > 0) {
    throw new SluiceError(`Uncommitted edits to ${someOf(edited)} are in the way in ${checkout.root}.`, {
      mend: 'Stash or discard them, then try again.',
    });
  }
  for (const { path, before } of edits) {
    const obstacle = before ? undefined : await occupant(checkout.root, path);
    if (obstacle && !edits.some((edit) => edit.path === obstacle && edit.before)) {
      throw new SluiceError(`${obstacle}, which git does not track, is in the way in ${checkout.root}.`, {
        mend: 'Move it elsewhere, then try again.',
      });
    }
  }
}

/** What stands at a new path, or in place of one of its folders. git itself would overwrite it if it is ignored. */
async function occupant(root: string, path: string): Promise<string | undefined> {
  const parts = path.split('/');
  for (let depth = 1; depth <= parts.length; depth++) {
    const prefix = parts.slice(0, depth).join('/');
    const found = await lstat(join(root, prefix)).catch(() => undefined);
    if (!found) return undefined;
    if (!found.isDirectory()) return prefix;
  }
  return path;
}

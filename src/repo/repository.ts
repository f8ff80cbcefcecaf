import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Settings } from '../config/settings.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import type { Clones } from './clones.ts';
import { type Git, gitIn } from './git.ts';

export interface Repository {
  /** The top of the work tree, or the git folder of a bare repository. */
  root: string;
  bare: boolean;
  /** The git folder that all work trees share. */
  gitDir: string;
  git: Git;
  /** Present where the database is one that other clones may use too. */
  clones?: Clones;
}

export async function openRepository(folder: string): Promise<Repository> {
  const start = resolve(folder);
  const mend = 'Run Sluice inside a repository, or name one with --repo.';
  if (!existsSync(join(start, '/'))) throw new SluiceError(`There is no folder ${start}.`, { mend });

  const query = ['rev-parse', '--is-bare-repository', '--path-format=absolute', '--git-common-dir', '--show-toplevel'];
  const { code, stdout, stderr } = await gitIn(start).attempt(query);
  const [isBare, gitDir, top] = stdout.toString().split('\n');
  // A bare repository answers the first two questions and fails on the third.
  const bare = isBare === 'true';
  const root = bare ? gitDir : code === 0 && top;
  if (root && gitDir) return { root, bare, gitDir, git: gitIn(root) };
  if (stderr.includes('not a git repository')) throw new SluiceError(`${start} is not in a git repository.`, { mend });
  throw new SluiceError(`git cannot open ${start}: ${oneLine(stderr, 500)}`);
}

/** The commit that `ref` names, if there is one. */
export async function findCommit(repo: Repository, ref: string): Promise<string | undefined> {
  const { code, stdout } = await repo.git.attempt([
    'rev-parse',
    '--verify',
    '-q',
    '--end-of-options',
    `${ref}^{commit}`,
  ]);
  return code === 0 ? stdout.toString().trim() : undefined;
}

export function dataDirOf(repo: Repository, settings: Settings): string {
  return settings.CONTRIB_DATA_DIR ? resolve(settings.CONTRIB_DATA_DIR) : join(repo.gitDir, 'sluice');
}

export const cacheDirOf = (repo: Repository, settings: Settings): string => join(dataDirOf(repo, settings), 'cache');

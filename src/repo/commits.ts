import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { namingFullDisk } from '../support/full-disk.ts';
import type { Repository } from './repository.ts';
import type { FileMode, TreeEntry } from './tree.ts';

export type Entry = Omit<TreeEntry, 'size'>;

/** `before` is absent for a new file, `after` for a deleted one. */
export interface Difference {
  path: string;
  before?: Entry;
  after?: Entry;
}

export const sameEntry = (a?: Entry, b?: Entry): boolean => a?.oid === b?.oid && a?.mode === b?.mode;

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const explained = (error: unknown) => Promise.reject(namingFullDisk(error, tmpdir(), 'TMPDIR'));
  const folder = await mkdtemp(join(tmpdir(), 'sluice-git-')).catch(explained);
  return work(folder)
    .catch(explained)
    .finally(() => rm(folder, { recursive: true, force: true }));
}

/** Stores exactly these bytes: no attribute or line-ending setting applies. */
export function writeBlob(repo: Repository, content: Buffer): Promise<string> {
  return repo.git.text(['hash-object', '-w', '--stdin', '--no-filters'], { input: content });
}

/** The tree of `commit` with each path set to its `after`. The owner's index is not used. */
export function writeTree(repo: Repository, commit: string, edits: Difference[]): Promise<string> {
  const absent = { mode: '0', oid: '0'.repeat(commit.length) };
  const input = edits.map(({ path, after = absent }) => `${after.mode} ${after.oid}\t${path}\0`).join('');
  return inScratchFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await repo.git.bytes(['read-tree', '--no-recurse-submodules', commit], { env });
    await repo.git.bytes(['update-index', '--no-split-index', '-z', '--index-info'], { env, input });
    return repo.git.text(['write-tree'], { env });
  });
}

/** What differs between two commits or trees. */
export async function differences(repo: Repository, from: string, to: string): Promise<Difference[]> {
  const records = await repo.git.records(['diff-tree', '-r', '-z', '--no-renames', from, to]);
  const entry = (mode = '', oid = '') => (Number(mode) ? { mode: mode as FileMode, oid } : undefined);
  return records.flatMap((header, index) => {
    if (index % 2 === 1) return [];
    const [oldMode, newMode, oldOid, newOid] = header.slice(1).split(' ');
    return { path: records[index + 1] ?? '', before: entry(oldMode, oldOid), after: entry(newMode, newOid) };
  });
}

export interface Commit {
  id: string;
  parents: string[];
  message: string;
}

/** The commits that lead to one of `tips` and to none of `bases`, oldest first. */
export async function commitsBetween(repo: Repository, bases: string[], tips: string[]): Promise<Commit[]> {
  const query = ['rev-list', '--topo-order', '--reverse', '--encoding=UTF-8', '--format=%P%n%B%x00'];
  return (await repo.git.records([...query, ...tips, '--not', ...bases, '--'])).map((record) => {
    const [header = '', parents = '', ...lines] = record.trimStart().split('\n');
    const message = lines.join('\n').trimEnd();
    return { id: header.slice('commit '.length), parents: parents.split(' ').filter(Boolean), message };
  });
}

export async function isAncestor(repo: Repository, commit: string, of: string): Promise<boolean> {
  return (await repo.git.attempt(['merge-base', '--is-ancestor', commit, of])).code === 0;
}

/** The `Name <address>` that the owner has given git, if any. One that git would guess from the host does not count. */
export async function gitIdentity(repo: Repository): Promise<string | undefined> {
  const { code, stdout } = await repo.git.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']);
  return code === 0 ? stdout.toString().replace(/>[^>]*$/, '>') : undefined;
}

/** Makes a commit that no ref names yet. */
export async function writeCommit(
  repo: Repository,
  { tree, parent, secondParent, message }: { tree: string; parent: string; secondParent?: string; message: string },
): Promise<string> {
  const identity = (await gitIdentity(repo)) ?? 'Sluice <sluice@localhost>';
  const [name = '', email = ''] = identity.split(/ ?[<>]/);
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  const parents = ['-p', parent, ...(secondParent ? ['-p', secondParent] : [])];
  const args = ['-c', 'i18n.commitEncoding=UTF-8', 'commit-tree', ...parents, tree];
  return repo.git.text(args, { env, input: message });
}

import { plural } from '../support/text.ts';
import type { History } from './change.ts';
import type { Commit, Entry } from './commits.ts';
import type { Repository } from './repository.ts';
import { fetchCommand, isShallow } from './shallow.ts';
import { type FileMode, MODE, readBlobs, sizesOf } from './tree.ts';

const MAX_COMMITS = 1000;
const MAX_VERSIONS = 10_000;
const MAX_MB = 100;

type Version = Entry & { path: string; commit?: string };

/** What a merge of `commits` would publish. Contents whose ids are in `known` are left out. */
export async function readHistory(repo: Repository, commits: Commit[], known: ReadonlySet<string>): Promise<History> {
  // At the edge of a shallow clone a commit has no parents, and would seem to add every file.
  const isCut = commits.some(({ parents }) => parents.length === 0) && (await isShallow(repo));
  const read = commits.slice(-MAX_COMMITS);
  const whole = read.filter(({ parents }) => !isCut || parents.length > 0);
  const listed = (await versionsIn(repo, whole)).filter(({ oid }) => !known.has(oid));

  const first = listed.slice(0, MAX_VERSIONS);
  const sizeOf = await sizesOf(repo, first);
  let room = MAX_MB * 2 ** 20;
  const fitting = first.filter((version) => {
    const fits = sizeOf(version) <= room;
    if (fits) room -= sizeOf(version);
    return fits;
  });
  const contents = await readBlobs(repo, fitting);
  const history = {
    messages: read.map(({ id, message }) => ({ commit: id, message })),
    versions: fitting.map(({ path, commit }, at) => ({ path, commit, content: contents[at] ?? Buffer.alloc(0) })),
  };

  const over = (limit: string) => ({
    ...history,
    unread: { reason: `it is over the limit of ${limit}`, mend: 'Squash the branch, or name a nearer base.' },
  });
  if (read.length < commits.length) return over(plural(MAX_COMMITS, 'commit'));
  if (first.length < listed.length) return over(`${plural(MAX_VERSIONS, 'version')} of files`);
  if (fitting.length < first.length) return over(`${MAX_MB} MB`);
  if (!isCut) return history;
  const fetch = (await fetchCommand(repo, undefined)) ?? 'git fetch --unshallow';
  return { ...history, unread: { reason: 'this clone is too shallow to hold it', mend: `Run: ${fetch}` } };
}

/** Each content once: with the commit that first wrote it, or with none if the commits found it there. */
async function versionsIn(repo: Repository, commits: Commit[]): Promise<Version[]> {
  if (commits.length === 0) return [];
  // Of a merge, -c lists the files that differ from every parent, which are those that it wrote itself.
  const query = ['diff-tree', '--stdin', '--root', '-r', '-c', '--raw', '-z', '--no-renames'];
  const records = await repo.git.records(query, { input: commits.map(({ id }) => `${id}\n`).join('') });
  const versions = new Map<string, Version>();
  let commit = '';
  for (let at = 0; at < records.length; at++) {
    const record = records[at] ?? '';
    if (!record.startsWith(':')) {
      commit = record;
      continue;
    }
    const path = records[++at] ?? '';
    // The modes of each parent's side and of the commit's own, their ids in the same order, and a status.
    const fields = record.replace(/^:+/, '').split(' ');
    const sides = (fields.length - 1) / 2;
    for (const [side, mode] of fields.slice(0, sides).entries()) {
      const oid = fields[sides + side] ?? '';
      if (!Number(mode) || mode === MODE.submodule || versions.has(oid)) continue;
      versions.set(oid, { path, oid, mode: mode as FileMode, ...(side === sides - 1 && { commit }) });
    }
  }
  return [...versions.values()];
}

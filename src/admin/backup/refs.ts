import { PassThrough, Readable } from 'node:stream';
import { findBase } from '../../repo/base-branch.ts';
import { isAncestor } from '../../repo/commits.ts';
import type { Repository } from '../../repo/repository.ts';
import { isShallow } from '../../repo/shallow.ts';
import { SluiceError } from '../../support/errors.ts';
import type { Header } from './format.ts';

type GitState = Pick<Header, 'base' | 'needs' | 'is_whole' | 'refs'>;

const OWN_REFS = ['refs/sluice/', 'refs/heads/sluice/', 'refs/heads/contrib/*/ch_*'];

/** Keeps the base of a backup from git's collector, in a clone whose own base lacks it. */
const RESTORED_BASE = 'refs/sluice/restored-base';

const linesOf = (text: string) => text.split('\n').filter(Boolean);

async function listRefs({ git }: Repository, patterns: string[]): Promise<Record<string, string>> {
  const listed = await git.text(['for-each-ref', '--format=%(refname) %(objectname)', ...patterns]);
  return Object.fromEntries(linesOf(listed).map((line) => line.split(' ')));
}

async function present({ git }: Repository, commits: string[]): Promise<string[]> {
  const input = commits.map((commit) => `${commit}\n`).join('');
  const found = await git.text(['cat-file', '--batch-check=%(objectname)'], { input });
  return linesOf(found).filter((line) => !line.endsWith(' missing'));
}

/** What a remote holds of the base is left out. Without one, the whole history goes in. */
export async function readGitState(repo: Repository): Promise<GitState> {
  const { commit, name, config } = await findBase(repo);
  const beta = config.release.beta ? [`refs/heads/${config.release.beta.branch}`] : [];
  const [pushed] = Object.values(await listRefs(repo, [`refs/remotes/${name}`, `refs/remotes/origin/${name}`]));
  const first = ['rev-list', '--first-parent', '--max-parents=0', commit];
  return {
    base: commit,
    needs: [pushed ?? (await repo.git.text(first))],
    is_whole: !pushed && !(await isShallow(repo)),
    refs: await listRefs(repo, [...OWN_REFS, ...beta]),
  };
}

/** `recorded` are commits that the database names, and that no ref may have reached yet. */
export async function* packOf(repo: Repository, { base, needs, is_whole, refs }: GitState, recorded: string[]) {
  const wanted = [base, ...Object.values(refs), ...(await present(repo, recorded))];
  const leftOut = is_whole ? [] : needs.map((commit) => `^${commit}`);
  const input = `${[...wanted, ...leftOut].join('\n')}\n`;
  const into = new PassThrough();
  const packing = repo.git.bytes(['pack-objects', '--revs', '--stdout', '--quiet'], { input, into });
  packing.catch(() => into.end());
  for await (const part of into) yield { pack: part as Buffer };
  await packing;
}

const hasNoBranch = async (repo: Repository) =>
  Object.keys(await listRefs(repo, ['refs/heads/', 'refs/remotes/'])).length === 0;

export async function requireSameHistory(repo: Repository, { needs, is_whole }: GitState): Promise<void> {
  if (is_whole && (await hasNoBranch(repo))) return;
  const found = await present(repo, needs);
  const missing = needs.find((commit) => !found.includes(commit));
  if (!missing) return;
  throw new SluiceError(`This clone lacks the commit ${missing.slice(0, 12)}, which the backup builds on.`, {
    mend: `Restore into a full, freshly fetched clone of the same repository${is_whole ? ', or into an empty one' : ''}.`,
  });
}

/** Moves no ref that exists. `undo` deletes those that it has made. */
export async function restoreRefs(repo: Repository, state: GitState, pack: AsyncIterable<Buffer>) {
  await repo.git.bytes(['index-pack', '--stdin'], { input: Readable.from(pack) });
  // An empty repository has no work of its own that checking the base out could disturb.
  if (await hasNoBranch(repo)) await repo.git.bytes(['merge', '--ff-only', '--quiet', state.base]);
  const base = await findBase(repo);
  const isBehind = !(await isAncestor(repo, state.base, base.commit));
  const wanted = Object.entries({ ...state.refs, ...(isBehind && { [RESTORED_BASE]: state.base }) });
  const existing = await listRefs(repo, []);
  const made = wanted.filter(([ref]) => !existing[ref]);
  const apply = (verb: string) =>
    repo.git.bytes(['update-ref', '--stdin'], { input: made.map((each) => `${verb} ${each.join(' ')}\n`).join('') });
  await apply('create');
  return {
    made: made.length,
    differing: wanted.flatMap(([ref, commit]) => (existing[ref] && existing[ref] !== commit ? ref : [])),
    lacked: isBehind ? { base: base.name, commit: state.base } : null,
    newer: isBehind ? 0 : Number(await repo.git.text(['rev-list', '--count', `${state.base}..${base.commit}`])),
    undo: () => apply('delete'),
  };
}

import type { ForgeConfig } from '../config/release-config.ts';
import { CONFIG_FILE, type RepoConfig } from '../config/repo-config.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine, shellWord, someOf } from '../support/text.ts';
import { readCommittedConfig, readConfigFile, unusedConfigNotes } from './committed-config.ts';
import { findCommit, type Repository } from './repository.ts';
import { fetchCommand, isShallow } from './shallow.ts';

interface Tip {
  name: string;
  /** The full name of the branch; undefined for a tag or a bare commit. */
  ref: string | undefined;
  commit: string;
}

export interface BaseBranch extends Tip {
  config: RepoConfig;
  /** False where the defaults apply for want of a settings file. */
  hasConfig: boolean;
  notes: string[];
  /** With a forge or several clones, the base is the remote's branch, and `ref` is this clone's copy of that. */
  followed?: { remote: string; ref: string; forge: ForgeConfig | undefined };
}

const LOCAL = 'refs/heads/';
const REMOTE = 'refs/remotes/';
const ORIGIN = `${REMOTE}origin/`;

type Branches = Map<string, Tip & { pointsAt?: string }>;

export async function findBase(
  repo: Repository,
  options: { base?: string; configFile?: string } = {},
): Promise<BaseBranch> {
  if (repo.clones) return repo.clones.base();
  const given = options.configFile === undefined ? undefined : await readConfigFile(options.configFile);
  const branches = await listBranches(repo);
  const asked = options.base ?? given?.config.base;
  const first = asked === undefined ? await defaultBranch(repo, branches) : await resolve(repo, branches, asked);
  if (given) {
    const note = `Settings come from ${options.configFile} (--config), not from ${first.name}.`;
    return { ...first, config: given.config, hasConfig: true, notes: [note] };
  }

  const firstConfig = await readCommittedConfig(repo, first);
  const named = asked === undefined ? firstConfig.config.base : undefined;
  const tip = named ? await resolve(repo, branches, named, ` that ${CONFIG_FILE} on ${first.name} names`) : first;
  const loaded = tip.commit === first.commit ? firstConfig : await readCommittedConfig(repo, tip);
  const notes =
    firstConfig.source && !loaded.source
      ? [`${first.name} names ${tip.name} as the base, which has no ${CONFIG_FILE}, so the defaults were used.`]
      : await unusedConfigNotes(repo, tip.name, loaded);
  if (notes.length > 0 && (await isBehindOrigin(repo, branches, tip)))
    notes.push(`${tip.name} is behind origin/${tip.name}. Pull it to use the newer settings.`);
  const base = { ...tip, config: loaded.config, hasConfig: loaded.source !== undefined, notes };
  return asked === undefined ? followForge(repo, branches, base) : base;
}

async function followForge(repo: Repository, branches: Branches, base: BaseBranch): Promise<BaseBranch> {
  const { forge } = base.config.release;
  if (!forge || !base.ref) return base;
  const followed = {
    forge,
    remote: forge.remote,
    ref: base.ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, () => `${REMOTE}${forge.remote}/`),
  };
  const tip = firstOf(branches, [followed.ref]);
  if (!tip || tip.commit === base.commit) return { ...base, ...tip, followed };
  const { config, source } = await readCommittedConfig(repo, tip);
  const present = { ...followed, forge: { ...(config.release.forge ?? forge), remote: forge.remote } };
  return { ...tip, config, hasConfig: source !== undefined, notes: [], followed: present };
}

async function listBranches(repo: Repository): Promise<Branches> {
  const listing = await repo.git.text(['for-each-ref', '--format=%(refname) %(objectname) %(symref)', LOCAL, REMOTE]);
  const branches: Branches = new Map();
  for (const line of listing.split('\n')) {
    const [ref, commit, pointsAt] = line.split(' ');
    if (ref && commit) branches.set(ref, { name: ref.replace(/^refs\/\w+\//, ''), ref, commit, pointsAt });
  }
  return branches;
}

function firstOf(branches: Branches, refs: string[]): Tip | undefined {
  const branch = refs.map((ref) => branches.get(ref)).find(Boolean);
  if (branch?.pointsAt) return firstOf(branches, [branch.pointsAt]);
  return branch && { name: branch.name, ref: branch.ref, commit: branch.commit };
}

/** The local branch wins over origin's copy: approvals advance it, and the owner commits settings to it. */
async function defaultBranch(repo: Repository, branches: Branches): Promise<Tip> {
  const originHead = branches.get(`${ORIGIN}HEAD`)?.pointsAt;
  const tip = firstOf(branches, [
    ...(originHead ? [originHead.replace(ORIGIN, LOCAL), originHead] : []),
    ...[LOCAL, ORIGIN].flatMap((prefix) => [`${prefix}main`, `${prefix}master`]),
  ]);
  if (tip) return tip;

  await requireCommit(repo, branches);
  const names = [...branches.values()].map(({ name }) => name);
  const fetch = (await isShallow(repo)) && (await fetchCommand(repo, undefined));
  const only = names.length === 1 && names[0];
  const among = names.length > 0 ? ` among ${someOf(names, 5)}` : '';
  throw new SluiceError(`Sluice cannot tell which branch is the base: there is no main or master${among}.`, {
    mend: fetch
      ? `This clone is shallow. Name the base with --base, after running: ${fetch}`
      : `Name it with --base${only ? ` ${shellWord(only)}` : ''}.`,
  });
}

/** Branches are looked up first, because git itself prefers a tag of the same name. */
async function resolve(repo: Repository, branches: Branches, name: string, namedBy = ''): Promise<Tip> {
  const branch = firstOf(branches, name === 'HEAD' ? [] : [name, LOCAL + name, REMOTE + name, ORIGIN + name]);
  if (branch) return branch;
  const commit = name && !name.includes('\0') && (await findCommit(repo, name));
  if (commit) return { name, ref: undefined, commit };
  const elsewhere = [...branches.values()].filter((each) => each.name.replace(/^[^/]*\//, '') === name);
  const [onlyRemote] = elsewhere.filter(({ ref }) => ref?.startsWith(REMOTE));
  if (onlyRemote && elsewhere.length === 1)
    return { name: onlyRemote.name, ref: onlyRemote.ref, commit: onlyRemote.commit };

  await requireCommit(repo, branches);
  const fetch = await fetchCommand(repo, name);
  const names = [...branches.values()].filter(({ pointsAt }) => !pointsAt).map((each) => each.name);
  const choose = `Name another with --base${names.length > 0 ? ` (there is ${someOf(names, 5)})` : ''}`;
  throw new SluiceError(`This clone lacks the base "${oneLine(name, 100)}"${namedBy}.`, {
    mend: fetch ? `${choose}, or run: ${fetch}` : `${choose}.`,
  });
}

async function isBehindOrigin(repo: Repository, branches: Branches, { name, commit }: Tip): Promise<boolean> {
  const theirs = branches.get(ORIGIN + name)?.commit;
  if (!theirs || theirs === commit) return false;
  return (await repo.git.attempt(['merge-base', '--is-ancestor', commit, theirs])).code === 0;
}

async function requireCommit(repo: Repository, branches: Branches): Promise<void> {
  if (branches.size === 0 && !(await findCommit(repo, 'HEAD')))
    throw new SluiceError('This repository has no commit yet.', { mend: 'Commit the code and its tests first.' });
}

import { withEntry, withoutEntry } from '../config/edit-allowlist.ts';
import { CONFIG_FILE } from '../config/repo-config.ts';
import type { Home, Landing, Offer } from '../release/homes/home.ts';
import { openHome } from '../release/homes/index.ts';
import type { Release } from '../release/release.ts';
import { exclusively, whileNothingMoves } from '../release/turns.ts';
import { type AllowedFile, pathsOf } from '../repo/allowlist.ts';
import type { BaseBranch } from '../repo/base-branch.ts';
import { writeBlob, writeCommit, writeTree } from '../repo/commits.ts';
import { deniedBecause } from '../repo/denylist.ts';
import { findCommit } from '../repo/repository.ts';
import { readTree, type Tree } from '../repo/tree.ts';
import { recordAudit } from '../store/audit.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';

const refusal = (cause: string, mend?: string) => new SluiceError(oneLine(cause, 400), { mend, origin: 'policy' });

interface Order {
  actor: string;
  action: 'add_file' | 'retire_file';
  path: string;
  title: string;
  edit(source: Buffer, base: BaseBranch, tree: Tree): Buffer;
}

/** The home is opened again, since a second clone may have handed the base to the remote. */
async function advance({ repo }: Release, commit: string): Promise<Landing> {
  const { base, home } = await openHome(repo);
  const isOnTip = base.commit === (await findCommit(repo, `${commit}^`));
  return isOnTip ? home.branch(home.name).advance(commit) : { status: 'overtaken' };
}

/** On a forge it goes the way of any change: a pull request, its checks, a merge. */
async function land(release: Release, home: Home, commit: string): Promise<Landing> {
  if (!home.pulls) return whileNothingMoves(release, () => advance(release, commit));
  const offer: Offer = {
    commit,
    branch: `contrib/allowlist/${commit.slice(0, 12)}`,
    isRevert: false,
    body: `An owner changed the allowlist in ${CONFIG_FILE} from Sluice's console.`,
    pull: undefined,
    async remember(pull) {
      offer.pull = pull;
    },
  };
  const checks = await home.pulls.check(offer, { assertWanted: async () => {} });
  if (checks.status === 'failed') throw refusal(checks.reason);
  return whileNothingMoves(release, () => home.land(offer));
}

function commitAllowlist(release: Release, { actor, action, path, title, edit }: Order) {
  const { repo, store } = release;
  return exclusively(release, async () => {
    const { base, home } = await openHome(repo);
    const tree = await readTree(repo, base.commit);
    const [present, source] = [tree.entries.get(CONFIG_FILE), await tree.read(CONFIG_FILE)];
    if (!present || !source) throw refusal(`${base.name} has no ${CONFIG_FILE}.`, 'Run sluice init, and commit it.');

    const after = { mode: present.mode, oid: await writeBlob(repo, edit(source, base, tree)) };
    const edited = await writeTree(repo, base.commit, [{ path: CONFIG_FILE, after }]);
    await home.assertCanMove(base.commit, edited);
    const message = `${oneLine(title)}\n\nApproved-by: ${oneLine(actor)}\n`;
    const made = await writeCommit(repo, { tree: edited, parent: base.commit, message });
    const outcome = await land(release, home, made);
    if (outcome.status === 'blocked') throw outcome.error;
    if (outcome.status === 'overtaken') throw refusal(`${base.name} moved meanwhile.`, 'Try again.');
    const { commit } = outcome;
    await store.transaction((trx) => recordAudit(trx, { actor, action, subject: path, details: { commit } }));
    await repo.clones?.refresh();
    return { path, base: base.name, commit };
  });
}

export function addToAllowlist(release: Release, entry: AllowedFile, actor: string) {
  const { path } = entry;
  const edit: Order['edit'] = (source, { config, name }, tree) => {
    if (config.files.some((each) => each.path === path)) {
      throw refusal(`${path} is on the allowlist already.`, 'To change its entry, retire it first.');
    }
    const rules = pathsOf(tree, entry).map((each) => deniedBecause(each, config));
    if (rules.length === 0) {
      throw refusal(`${path} names no file on ${name}.`, 'Give a path or a glob from the root of the repository.');
    }
    if (rules.every(Boolean)) throw refusal(`${path} is on the denylist, which wins: ${rules[0]}.`);
    if (entry.tasks.includes('i18n') && !tree.entries.has(entry.source ?? '')) {
      throw refusal(`i18n needs a source catalogue that is on ${name}.`, 'Give the path of the one to translate from.');
    }
    return withEntry(source, entry);
  };
  return commitAllowlist(release, { actor, action: 'add_file', path, title: `Open ${path} to agents`, edit });
}

/** `path` is an entry as sluice.yaml has it, which may be a glob. */
export function retireFromAllowlist(release: Release, path: string, actor: string) {
  const edit: Order['edit'] = (source, { config }, tree) => {
    if (config.files.some((entry) => entry.path === path)) return withoutEntry(source, path);
    const glob = config.files.find((entry) => pathsOf(tree, entry).includes(path));
    throw glob
      ? refusal(`${path} is listed only by ${glob.path}.`, 'Retire that entry, or pause the file.')
      : refusal(`${path} is not on the allowlist.`);
  };
  return commitAllowlist(release, { actor, action: 'retire_file', path, title: `Retire ${path} from agents`, edit });
}

import { withEntry, withoutEntry } from '../config/edit-allowlist.ts';
import { CONFIG_FILE } from '../config/repo-config.ts';
import { endPausesOfUnlisted, pausedPaths } from '../open-lane/files/paused.ts';
import { seeThrough } from '../release/decisions/line.ts';
import { addDecision, type Ending } from '../release/decisions/record.ts';
import type { Home, Landing, Offer } from '../release/homes/home.ts';
import { openHome } from '../release/homes/index.ts';
import { commitLike } from '../release/offers.ts';
import type { Decision, Release } from '../release/release.ts';
import { whileNothingMoves } from '../release/turns.ts';
import { type AllowedFile, allowedFiles, pathsOf } from '../repo/allowlist.ts';
import { type BaseBranch, findBase } from '../repo/base-branch.ts';
import { isAncestor, writeBlob, writeCommit, writeTree } from '../repo/commits.ts';
import { deniedBecause } from '../repo/denylist.ts';
import { findCommit } from '../repo/repository.ts';
import { readTree, type Tree } from '../repo/tree.ts';
import { recordAudit } from '../store/audit.ts';
import type { Transaction } from '../store/store.ts';
import type { StoredDecision } from '../store/tables/decisions.ts';
import { SluiceError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';

const refusal = (cause: string, mend?: string) => new SluiceError(oneLine(cause, 400), { mend, origin: 'policy' });

interface Edit {
  title: string;
  /** Whether the allowlist is as the decision wants it. */
  isMade(base: BaseBranch): boolean;
  apply(source: Buffer, base: BaseBranch, tree: Tree): Buffer;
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

/** An earlier try's commit is used again while it fits: a crash may have left it half landed, and a pull request has its reviews. */
async function commitOf(release: Release, { subject }: StoredDecision, wanted: Parameters<typeof writeCommit>[1]) {
  const earlier = await release.store.db
    .selectFrom('decisions')
    .select('commit_id')
    .where('subject', '=', subject)
    .where('commit_id', 'is not', null)
    .orderBy('id', 'desc')
    .executeTakeFirst();
  return commitLike(release.repo, earlier?.commit_id, wanted);
}

/** Makes the edit that a stored decision names. Safe to repeat. */
export async function carryOutEdit(release: Release, decision: StoredDecision): Promise<Ending> {
  const { repo, store } = release;
  const { id, actor, action, subject, commit_id: begun } = decision;
  const { title, isMade, apply } = action === 'add_file' ? adding(JSON.parse(decision.terms)) : retiring(subject);
  const record = ({ db }: Transaction, commit_id: string) =>
    db.updateTable('decisions').set({ commit_id }).where('id', '=', id).execute();
  const finish = async (commit: string): Promise<Ending> => {
    await store.transaction(async (trx) => {
      await record(trx, commit);
      await recordAudit(trx, { actor, action, subject, details: { commit } });
    });
    await repo.clones?.refresh();
    const paused = await pausedPaths(store);
    const { commit: tip, config } = await findBase(repo);
    await endPausesOfUnlisted(store, paused, allowedFiles(await readTree(repo, tip), config));
    return { status: 'done' };
  };

  await whileNothingMoves(release, async () => {});
  const { base, home } = await openHome(repo);
  if (begun && isMade(base)) return finish((await isAncestor(repo, begun, base.commit)) ? begun : base.commit);
  const tree = await readTree(repo, base.commit);
  const [present, source] = [tree.entries.get(CONFIG_FILE), await tree.read(CONFIG_FILE)];
  if (!present || !source) throw refusal(`${base.name} has no ${CONFIG_FILE}.`, 'Run sluice init, and commit it.');

  const after = { mode: present.mode, oid: await writeBlob(repo, apply(source, base, tree)) };
  const edited = await writeTree(repo, base.commit, [{ path: CONFIG_FILE, after }]);
  const message = `${oneLine(title)}\n\nApproved-by: ${oneLine(actor)}\n`;
  const wanted = { tree: edited, parent: base.commit, message };
  const made = await (begun || home.pulls ? commitOf(release, decision, wanted) : writeCommit(repo, wanted));
  if (made !== begun) await home.assertCanMove(base.commit, edited);
  await repo.clones?.share(made);
  await store.transaction((trx) => record(trx, made));
  const outcome = await land(release, home, made);
  if (outcome.status === 'blocked') throw outcome.error;
  if (outcome.status === 'overtaken') throw refusal(`${base.name} moved meanwhile.`, 'Try again.');
  return finish(outcome.commit);
}

async function decideEdit(
  release: Release,
  edit: { action: 'add_file' | 'retire_file'; subject: string; actor: string; terms: object },
  onStored?: Decision['onStored'],
) {
  const stored = await release.store.transaction((trx) => addDecision(trx, { ...edit, line: 'ordinary' }));
  onStored?.(stored);
  const { status, reason, origin, commit_id } = await seeThrough(release, stored, {});
  if (status !== 'done' || !commit_id) throw new SluiceError(reason ?? status, { origin: origin ?? undefined });
  return { path: edit.subject, base: (await findBase(release.repo)).name, commit: commit_id };
}

export const addToAllowlist = (release: Release, entry: AllowedFile, actor: string, onStored?: Decision['onStored']) =>
  decideEdit(release, { action: 'add_file', subject: entry.path, actor, terms: entry }, onStored);

/** `path` is an entry as sluice.yaml has it, which may be a glob. */
export const retireFromAllowlist = (release: Release, path: string, actor: string, onStored?: Decision['onStored']) =>
  decideEdit(release, { action: 'retire_file', subject: path, actor, terms: {} }, onStored);

const lists = ({ config }: BaseBranch, path: string) => config.files.some((entry) => entry.path === path);

function adding(entry: AllowedFile): Edit {
  const { path } = entry;
  const apply: Edit['apply'] = (source, base, tree) => {
    const { config, name } = base;
    if (lists(base, path)) {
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
  return { title: `Open ${path} to agents`, isMade: (base) => lists(base, path), apply };
}

function retiring(path: string): Edit {
  const apply: Edit['apply'] = (source, base, tree) => {
    if (lists(base, path)) return withoutEntry(source, path);
    const glob = base.config.files.find((entry) => pathsOf(tree, entry).includes(path));
    throw glob
      ? refusal(`${path} is listed only by ${glob.path}.`, 'Retire that entry, or pause the file.')
      : refusal(`${path} is not on the allowlist.`);
  };
  return { title: `Retire ${path} from agents`, isMade: (base) => !lists(base, path), apply };
}

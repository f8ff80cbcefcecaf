import { credentialsOf } from '../../engine/workspace/credentials/index.ts';
import { isTemplate } from '../../engine/workspace/credentials/values.ts';
import type { Change, ChangedFile, FileVersion } from '../../repo/change.ts';
import { changeBetween } from '../../repo/change-between.ts';
import { refuseTooManyBytes, refuseTooManyFiles } from '../../repo/change-limits.ts';
import { type Difference, writeBlob, writeCommit } from '../../repo/commits.ts';
import { treeOfEdits } from '../../repo/place-change.ts';
import type { Repository } from '../../repo/repository.ts';
import type { FileMode, Tree } from '../../repo/tree.ts';
import { SluiceError } from '../../support/errors.ts';

/** The task's files as an agent sees them: a commit and the edits since, held in memory and in no folder. */
export interface Draft {
  /** Sorted. */
  paths(): string[];
  modeOf(path: string): FileMode | undefined;
  /** The base's files with credentials. */
  withheld: ReadonlySet<string>;
  /** Whether it is one of those, and no template. No model sees it, even once the task has changed it. */
  hides(path: string): boolean;
  read(path: string): Promise<FileVersion | undefined>;
  /** Without `after`, it removes the file. It throws where the change would pass its limits. */
  write(path: string, after: FileVersion | undefined): Promise<void>;
  /** Against the base. */
  change(): Change;
  /** A commit that no ref names yet; the same as before if nothing has changed. */
  commit(message: string): Promise<string>;
}

export const sameVersion = (a?: FileVersion, b?: FileVersion): boolean =>
  a && b ? a.mode === b.mode && a.content.equals(b.content) : a === b;

export async function openDraft(repo: Repository, base: Tree, tip: string): Promise<Draft> {
  const { files } = await changeBetween(repo, base.commit, tip);
  const changed = new Map(files.map((file) => [file.path, file]));
  const { paths: withheld } = await credentialsOf(base);
  const edited = new Set<string>();

  const modeOf: Draft['modeOf'] = (path) =>
    changed.has(path) ? changed.get(path)?.after?.mode : base.entries.get(path)?.mode;

  async function onBase(path: string): Promise<FileVersion | undefined> {
    const [entry, content] = [base.entries.get(path), await base.read(path)];
    return entry && content && { mode: entry.mode, content };
  }

  const read: Draft['read'] = async (path) => (changed.has(path) ? changed.get(path)?.after : onBase(path));

  async function write(path: string, after: FileVersion | undefined): Promise<void> {
    const file: ChangedFile = { path, before: await onBase(path), after };
    if (sameVersion(file.before, after)) changed.delete(path);
    else {
      const all = [...new Map(changed).set(path, file).values()];
      refuseTooManyFiles(all.map((each) => each.path));
      refuseTooManyBytes(all.map((each) => ({ path: each.path, size: each.after?.content.length ?? 0 })));
      changed.set(path, file);
    }
    edited.add(path);
  }

  async function commit(message: string): Promise<string> {
    const edits: Difference[] = [];
    const atTip = new Map(files.map((file) => [file.path, file.after]));
    for (const path of edited) {
      const version = await read(path);
      if (sameVersion(version, atTip.has(path) ? atTip.get(path) : await onBase(path))) continue;
      edits.push({ path, after: version && { mode: version.mode, oid: await writeBlob(repo, version.content) } });
    }
    if (edits.length === 0) return tip;
    const placement = await treeOfEdits(repo, tip, edits);
    if (placement.status === 'conflict') throw new SluiceError(placement.reason, { origin: 'model' });
    const made = await writeCommit(repo, { tree: placement.tree, parent: tip, message });
    await repo.clones?.share(made);
    return made;
  }

  return {
    paths: () => [...new Set([...base.entries.keys(), ...changed.keys()])].filter(modeOf).sort(),
    modeOf,
    withheld,
    hides: (path) => withheld.has(path) && !isTemplate(path),
    read,
    write,
    change: () => ({ baseCommit: base.commit, files: [...changed.values()] }),
    commit,
  };
}

/** The part of the change that a model may see. */
export function visibleChange(draft: Draft): Change {
  const change = draft.change();
  return { ...change, files: change.files.filter(({ path }) => !draft.hides(path)) };
}

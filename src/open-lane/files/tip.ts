import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE, type OpenLaneTaskType } from '../../config/repo-config.ts';
import type { Base } from '../../engine/base.ts';
import type { Engine } from '../../engine/engine.ts';
import { type AllowedFile, allowedFiles } from '../../repo/allowlist.ts';
import { type BaseBranch, findBase } from '../../repo/base-branch.ts';
import type { Repository } from '../../repo/repository.ts';
import { isRegular, MAX_READ_BYTES } from '../../repo/tree.ts';
import { sha256 } from '../../support/digest.ts';
import { SluiceError } from '../../support/errors.ts';
import { oncePerKey } from '../../support/once.ts';
import { fileIdsFor } from './file-ids.ts';

export interface ListedFile extends AllowedFile {
  fileId: string;
}

/** A file and one thing that may be asked for it. */
export interface Offer {
  file: ListedFile;
  taskType: OpenLaneTaskType;
}

export const offersOf = (file: ListedFile): Offer[] => file.tasks.map((taskType) => ({ file, taskType }));

/** The base at one commit, with its allowlist. */
export interface Tip {
  branch: BaseBranch;
  base: Base;
  files: ListedFile[];
  /** The SHA-256 of a regular file; undefined for anything else. */
  digestOf(path: string): Promise<string | undefined>;
}

/**
 * The entry under which a file may be handed out for a task type. A house agent may write tests for any file, since
 * that is how an untested one becomes fit for the allowlist.
 */
export function listedFor({ files }: Tip, path: string, taskType: OpenLaneTaskType, isHouse: boolean) {
  const listed = files.find((file) => file.path === path);
  if (listed?.tasks.includes(taskType)) return listed;
  if (!isHouse || taskType !== 'tests') return undefined;
  const file: ListedFile = { path, fileId: fileIdsFor([path])(path), ...listed, tasks: [taskType] };
  return file;
}

/** The base as it is now. It is `known` itself if that still holds, so that what was learnt about it is kept. */
export async function readTip(repo: Repository, engine: Engine, known: Tip | undefined): Promise<Tip> {
  const branch = await findBase(repo);
  if (known?.branch.commit === branch.commit && known.branch.ref === branch.ref) return known;
  if (!branch.hasConfig) {
    const [cause, mend] = existsSync(join(repo.root, CONFIG_FILE))
      ? [`${CONFIG_FILE} is not committed on ${branch.name}`, 'Commit it there: Sluice reads it only from the base.']
      : [`${branch.name} has no ${CONFIG_FILE}`, 'Run sluice init, and commit the file that it writes.'];
    throw new SluiceError(`${cause}, so no file may be handed out.`, { mend });
  }
  const base = await engine.base(branch);
  const allowed = allowedFiles(base.tree, base.config);
  const idOf = fileIdsFor(allowed.map(({ path }) => path));
  const digests = oncePerKey<string | undefined>();
  const digestOf: Tip['digestOf'] = (path) =>
    digests(path, async () => {
      const entry = base.tree.entries.get(path);
      const content =
        entry && isRegular(entry) && entry.size <= MAX_READ_BYTES ? await base.tree.read(path) : undefined;
      return content && sha256(content);
    });
  return { branch, base, digestOf, files: allowed.map((file) => ({ ...file, fileId: idOf(file.path) })) };
}

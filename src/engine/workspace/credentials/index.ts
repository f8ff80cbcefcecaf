import type { ChangedFile } from '../../../repo/change.ts';
import { holdsCredentials, mayHoldCredentials } from '../../../repo/denylist.ts';
import { isRegular, type Tree } from '../../../repo/tree.ts';
import { SluiceError } from '../../../support/errors.ts';
import { once } from '../../../support/once.ts';
import { type Mask, maskOf } from './mask.ts';
import { crossedOut, type Value, valuesIn } from './values.ts';

type Files = readonly Omit<ChangedFile, 'before'>[];

export type Credentials = Awaited<ReturnType<typeof readCredentials>>;

/** A larger file is data. If its name says that it holds credentials, it is still withheld. */
const MAX_BYTES = 4 * 1024 * 1024;
/** For all of a change's files together. */
const MAX_CHANGED_BYTES = 256 * 1024;

const isRead = (path: string) => holdsCredentials(path) || mayHoldCredentials(path);

const known = new WeakMap<Tree, () => Promise<Credentials>>();

export function credentialsOf(tree: Tree): Promise<Credentials> {
  const read = known.get(tree) ?? once(() => readCredentials(tree));
  known.set(tree, read);
  return read();
}

/** The credentials that a base has committed. */
async function readCredentials(tree: Tree) {
  const entries = [...tree.entries].filter(([path]) => isRead(path));
  const readable = entries.filter(([, entry]) => isRegular(entry) && entry.size <= MAX_BYTES);
  const texts = (await tree.readTexts(readable.map(([path]) => path))).filter(({ text }) => !text.includes('\0'));

  // A word in a file's path is no secret, and a report must be able to name the file.
  const allPaths = texts.length > 0 ? [...tree.entries.keys()].join('\n') : '';
  const isInPath = (text: string) => text.length < 60 && allPaths.includes(text);
  const values = new Map(
    texts.map(({ path, text }) => [path, valuesIn(path, text).filter((value) => !isInPath(value.text))]),
  );
  const paths = new Set(entries.flatMap(([path]) => (holdsCredentials(path) || values.get(path)?.length ? path : [])));
  const standIns = texts.flatMap(({ path, text }) => {
    const mode = tree.entries.get(path)?.mode;
    const hasOne = mode && paths.has(path) && !holdsCredentials(path);
    return hasOne ? { path, mode, content: Buffer.from(crossedOut(path, text)) } : [];
  });

  const all = [...values.values()].flat();
  const ofAll = whenUsed(() => maskOf(all));
  const ofSecrets = whenUsed(() => maskOf(all.filter(({ isSecret }) => isSecret)));
  const after = (first: Mask, more: Value[]): Mask => {
    const second = maskOf(more);
    return (text) => second(first(text));
  };
  const inChange = (changed: Files) =>
    valuesOfChange(changed).filter(({ text }) => !changed.some(({ path }) => path.includes(text)) && !isInPath(text));
  return {
    /** The files that a run has only if the tests need them. */
    paths,
    /** What a run has in place of those that also hold settings: copies with the secrets crossed out. */
    standIns,
    /** Hides every value of these files, and of a change's. */
    mask: (changed: Files = []) => after(ofAll, inChange(changed)),
    /** For a run's own output. It leaves what is not plainly a secret, if the run did not have the file. */
    maskOfRun: (given: readonly string[], changed: Files) =>
      after(ofSecrets, [
        ...given.flatMap((path) => values.get(path) ?? []).filter(({ isSecret }) => !isSecret),
        ...inChange(changed),
      ]),
  };
}

function whenUsed(make: () => Mask): Mask {
  let mask: Mask | undefined;
  return (text) => {
    mask ??= make();
    return mask(text);
  };
}

function valuesOfChange(changed: Files): Value[] {
  let left = MAX_CHANGED_BYTES;
  return changed.flatMap(({ path, after }) => {
    if (!after || !isRegular(after) || !isRead(path) || after.content.includes(0)) return [];
    const read = after.content.subarray(0, left);
    left -= read.length;
    return valuesIn(path, new TextDecoder().decode(read));
  });
}

/** For work on the base itself, whose failure may quote what a run printed. */
export async function hidingCredentials<T>(tree: Tree, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof SluiceError)) throw error;
    const mask = (await credentialsOf(tree)).mask();
    const { message, mend, detail, origin } = error;
    throw new SluiceError(mask(message), { mend, detail: detail && mask(detail), origin });
  }
}

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SluiceError } from '../../support/errors.ts';
import { VERSION } from '../../support/package.ts';

/** How many entries of each kind stay, besides those in recent use. */
const KEPT = { tree: 4, prepared: 3, fact: 2000, scratch: 0 };
type Kind = keyof typeof KEPT;

/** Longer than any one step, since another process may be in the middle of one. */
const IN_USE_MS = 60 * 60 * 1000;

/** What is true of a base, stored by content. Several processes may share it, and deleting it loses only time. */
export interface Cache {
  root: string;
  /** The folder for `key`, which `build` fills if it is missing. It appears whole or not at all. */
  folder(kind: 'tree' | 'prepared', key: string, build: (folder: string) => Promise<void>): Promise<string>;
  forget(kind: 'tree' | 'prepared', key: string): Promise<void>;
  readFact<T>(key: string): Promise<T | undefined>;
  writeFact(key: string, value: unknown): Promise<void>;
  /** Gives `work` an empty folder, and removes it afterwards. */
  withScratch<T>(work: (folder: string) => Promise<T>): Promise<T>;
}

/** Entries are found only under the `scope` that made them. */
export function openCache(root: string, scope = ''): Cache {
  try {
    // Private, because under root its files belong to the runs' user, whom other services may share.
    mkdirSync(root, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new SluiceError(`Sluice cannot make its cache: ${(error as Error).message}.`, {
      mend: 'Set CONTRIB_DATA_DIR to a folder that this user may write.',
    });
  }
  const pathOf = (kind: Kind, key: string) => join(root, `${kind}-${scope}${key}`);
  const factPath = (key: string) => pathOf('fact', `${VERSION}-${key}.json`);
  const building = new Map<string, Promise<void>>();

  const withScratch: Cache['withScratch'] = async (work) => {
    const folder = pathOf('scratch', randomUUID());
    await mkdir(folder);
    const inUse = setInterval(() => touch(folder).catch(() => {}), IN_USE_MS / 4).unref();
    try {
      return await work(folder);
    } finally {
      clearInterval(inUse);
      await remove(folder);
    }
  };

  const publish = (path: string, build: (folder: string) => Promise<void>) =>
    withScratch(async (folder) => {
      await build(folder);
      await rename(folder, path).catch((error: unknown) => {
        // Another process that built the same thing may have come first.
        if (!existsSync(path)) throw error;
      });
      await evict(root);
    });

  return {
    root,
    withScratch,
    async folder(kind, key, build) {
      const path = pathOf(kind, key);
      if (!existsSync(path) && !building.has(path)) {
        building.set(
          path,
          publish(path, build).finally(() => building.delete(path)),
        );
      }
      await building.get(path);
      await touch(path);
      return path;
    },
    forget: (kind, key) => discard(root, pathOf(kind, key)),
    async readFact(key) {
      if (!existsSync(factPath(key))) return undefined;
      await touch(factPath(key));
      return JSON.parse(await readFile(factPath(key), 'utf8'));
    },
    async writeFact(key, value) {
      const draft = pathOf('scratch', randomUUID());
      await writeFile(draft, JSON.stringify(value), { flush: true });
      await rename(draft, factPath(key));
    },
  };
}

const touch = (path: string) => utimes(path, new Date(), new Date());

/** Removes what is over the caps, and the scratch folders of processes that were killed. */
export async function evict(root: string): Promise<void> {
  const names = existsSync(root) ? await readdir(root) : [];
  const entries = await Promise.all(
    names.map(async (name) => ({
      name,
      usedAt: (await stat(join(root, name)).catch(() => undefined))?.mtimeMs ?? Date.now(),
    })),
  );
  entries.sort((a, b) => b.usedAt - a.usedAt);
  for (const [kind, kept] of Object.entries(KEPT)) {
    const surplus = entries.filter(({ name }) => name.startsWith(`${kind}-`)).slice(kept);
    for (const { name, usedAt } of surplus) if (Date.now() - usedAt > IN_USE_MS) await discard(root, join(root, name));
  }
}

/** Renames first, so that nobody finds half of an entry under its name. */
async function discard(root: string, path: string): Promise<void> {
  const doomed = join(root, `scratch-${randomUUID()}`);
  await rename(path, doomed).catch(() => undefined);
  await remove(doomed);
}

/** An install may leave folders that their owner cannot write. Neither program follows a link inside the folder. */
async function remove(path: string): Promise<void> {
  if (!existsSync(path)) return;
  await promisify(execFile)('sh', [
    '-c',
    'rm -rf -- "$1" || { chmod -R u+rwx -- "$1" && rm -rf -- "$1"; }',
    'sh',
    path,
  ]);
}

import { createHash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

/** Calls that block are several times faster, so the walk makes those, and lets other work in between. */
const ENTRIES_AT_ONCE = 1000;

/**
 * A digest of the name, mode, owner, size and time of everything in a folder. It reads no file and follows no link.
 * Inodes and change times are left out: a new hard link or a restore from an archive alters them, and harms nothing.
 */
export async function sealOf(folder: string): Promise<string> {
  const digest = createHash('sha256');
  const pending = [''];
  let seen = 0;
  for (let parent = pending.pop(); parent !== undefined; parent = pending.pop()) {
    const names = readable(() => readdirSync(folder + parent).sort());
    let listing = `${parent}\0${names?.length}\0`;
    for (const name of names ?? []) {
      const stats = readable(() => lstatSync(`${folder}${parent}/${name}`));
      const isFolder = stats?.isDirectory();
      if (isFolder) pending.push(`${parent}/${name}`);
      listing += `${name}\0${stats?.mode} ${stats?.uid} ${isFolder ? '' : `${stats?.size} ${stats?.mtimeMs}`}\0`;
      if (++seen % ENTRIES_AT_ONCE === 0) await setImmediate();
    }
    digest.update(listing);
  }
  return digest.digest('hex').slice(0, 16);
}

/** That something cannot be read is part of the listing too. */
function readable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

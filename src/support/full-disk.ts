import { statfsSync } from 'node:fs';
import { asSluiceError, SluiceError } from './errors.ts';

/** How the system, git and SQLite say it. `ENOSPC` alone is also the code for too many watched files. */
export const SAYS_NO_SPACE = /no space left on device|disk quota exceeded|out of diskspace|database or disk is full/i;

const NO_ROOM_BYTES = 16 * 1024;

export class FullDisk extends SluiceError {
  readonly folder: string;

  constructor(folder: string, detail?: string, mend = 'Free some space there.') {
    super(`The disk that holds ${folder} is full.`, { mend, detail });
    this.folder = folder;
  }
}

function hasNoRoom(folder: string): boolean {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < NO_ROOM_BYTES;
  } catch {
    return false;
  }
}

/**
 * What to throw for a failure of work that writes under `folder`. A failed write does not say where it went, and some
 * programs do not even say why. `setting` is the variable that moves the folder.
 */
export function namingFullDisk(error: unknown, folder: string, setting: string): unknown {
  const { message, detail } = asSluiceError(error);
  const mend = `Free some space there, or set ${setting} to a folder on another disk.`;
  if (error instanceof FullDisk)
    return error.folder.startsWith(`${folder}/`) ? new FullDisk(folder, detail, mend) : error;
  return SAYS_NO_SPACE.test(message) || hasNoRoom(folder) ? new FullDisk(folder, detail ?? message, mend) : error;
}

import type { FileMode } from './tree.ts';

export interface FileVersion {
  mode: FileMode;
  content: Buffer;
}

/** `before` is absent for a new file, `after` for a deleted one. */
export interface ChangedFile {
  path: string;
  before?: FileVersion;
  after?: FileVersion;
}

/** New contents for some paths, on top of a base commit. */
export interface Change {
  baseCommit: string;
  files: ChangedFile[];
  /** The branch's own commits, oldest first and without merges. Absent where the change is not a branch. */
  commits?: { id: string; message: string }[];
  /** Whether some of the change is in none of those commits. */
  hasUncommitted?: boolean;
}

export const textOf = (version: FileVersion): string => new TextDecoder().decode(version.content);

import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { SluiceError } from './errors.ts';

/** The text of an optional file. Empty where it is absent or cannot be read. */
export const readIfThere = (path: string | undefined): Promise<string> => readFile(path ?? '', 'utf8').catch(() => '');

const READ_FAILURES: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder',
  EACCES: 'cannot be read by this user',
};

/** A file that a user named. It stops one byte past `maxBytes`, so that a pipe or a device will do too. */
export function readNamedFile(
  path: string,
  maxBytes: number,
  { label = path, mend }: { label?: string; mend: string },
): Promise<Buffer> {
  return buffer(createReadStream(path, { end: maxBytes })).catch((error: NodeJS.ErrnoException) => {
    throw new SluiceError(`${label} ${READ_FAILURES[error.code ?? ''] ?? `cannot be read (${error.message})`}.`, {
      mend,
    });
  });
}

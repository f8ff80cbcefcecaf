import { readFile } from 'node:fs/promises';

/** The text of an optional file. Empty where it is absent or cannot be read. */
export const readIfThere = (path: string | undefined): Promise<string> => readFile(path ?? '', 'utf8').catch(() => '');

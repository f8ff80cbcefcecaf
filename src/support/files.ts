import { readFile } from 'node:fs/promises';

/** The text of one of the owner's optional files. Empty where it is absent or cannot be read. */
export const readIfThere = (path: string | undefined): Promise<string> => readFile(path ?? '', 'utf8').catch(() => '');

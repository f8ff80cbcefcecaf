import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Repository } from '../../repo/repository.ts';
import type { Tree } from '../../repo/tree.ts';
import { SluiceError } from '../../support/errors.ts';
import { readNamedFile } from '../../support/files.ts';
import { someOf } from '../../support/text.ts';
import type { CheckOptions } from '../commands/check.ts';

const MAX_INPUT_MB = 20;

export interface Replacement {
  /** As it was typed. */
  file: string;
  content: Buffer;
  tests?: Buffer;
}

async function readInput(option: string, path: string): Promise<Buffer> {
  const maxBytes = MAX_INPUT_MB * 1024 * 1024;
  const label = `${option} ${path}`;
  const content = await readNamedFile(path, maxBytes, { label, mend: 'Name a file, relative to the current folder.' });
  if (content.length <= maxBytes) return content;
  throw new SluiceError(`${label} is over the limit of ${MAX_INPUT_MB} MB.`, { mend: 'Name a source file.' });
}

/** The files of the one-file form, or undefined for the form that takes the work tree. */
export async function readReplacement({ file, candidate, tests }: CheckOptions): Promise<Replacement | undefined> {
  if (file === undefined && candidate === undefined && tests === undefined) return undefined;
  if (!file || !candidate) {
    const missing = [!file && '--file', !candidate && '--candidate'].filter(Boolean).join(' and ');
    throw new SluiceError(`To check one file, Sluice also needs ${missing}.`, {
      mend: 'For example: sluice check --file src/slug.js --candidate new.js',
    });
  }
  return {
    file,
    content: await readInput('--candidate', candidate),
    tests: tests === undefined ? undefined : await readInput('--tests', tests),
  };
}

const throughLinkedFolders = (path: string): string =>
  existsSync(dirname(path)) ? join(realpathSync(dirname(path)), basename(path)) : path;

/** The path of the base that `file` names, from the current folder or else from the repository's root. */
export function pathInBase(file: string, repo: Repository, tree: Tree, mend?: string): string {
  const readings = [resolve(file), resolve(repo.root, file), throughLinkedFolders(resolve(file))].map((path) =>
    relative(repo.root, path),
  );
  const found = readings.find((path) => tree.entries.has(path));
  if (found) return found;

  const paths = [...tree.entries.keys()];
  if (readings.some((folder) => folder === '' || paths.some((path) => path.startsWith(`${folder}/`)))) {
    throw new SluiceError(`--file ${file} is a folder.`, {
      mend: mend ?? 'Name one file, or leave out --file and --candidate.',
    });
  }
  const alike = paths.filter((path) => basename(path).toLowerCase() === basename(file).toLowerCase());
  throw new SluiceError(`--file ${file} is not a file of the base.`, {
    mend:
      alike.length > 0
        ? `Did you mean ${someOf(alike)}?`
        : (mend ?? 'To check a new file, put it in the work tree and leave out --file and --candidate.'),
  });
}

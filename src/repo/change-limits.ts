import { SluiceError } from '../support/errors.ts';
import { oneLine, plural } from '../support/text.ts';

const MAX_FILES = 1000;
const MAX_MB = 20;
export const MAX_PATH_BYTES = 1024;
const MB = 1024 * 1024;

const mend = 'Split the change, add generated files to .gitignore, or name a nearer base with --base.';

export function refuseTooManyFiles(paths: readonly string[]): void {
  if (paths.length <= MAX_FILES) return;
  const counts = new Map<string, number>();
  for (const path of paths) {
    const folder = path.slice(0, path.indexOf('/') + 1) || './';
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  const [folder, count] = [...counts].reduce((most, each) => (each[1] > most[1] ? each : most));
  const limit = `over the limit of ${plural(MAX_FILES, 'file')}`;
  const where = `${count.toLocaleString('en')} are in ${oneLine(folder)}`;
  throw new SluiceError(`The change has ${plural(paths.length, 'file')}, ${limit}; ${where}.`, {
    mend,
    origin: 'policy',
  });
}

export function refuseTooManyBytes(files: readonly { path: string; size: number }[]): void {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  if (total <= MAX_MB * MB) return;
  const largest = files.reduce((most, each) => (each.size > most.size ? each : most));
  const inMb = (bytes: number) => `${Math.ceil((bytes / MB) * 10) / 10} MB`;
  const where = `the largest file is ${oneLine(largest.path)} (${inMb(largest.size)})`;
  throw new SluiceError(`The change holds ${inMb(total)}, over the limit of ${MAX_MB} MB; ${where}.`, {
    mend,
    origin: 'policy',
  });
}

export function refuseLongPaths(paths: readonly string[]): void {
  const long = paths.find((path) => Buffer.byteLength(path) > MAX_PATH_BYTES);
  if (long === undefined) return;
  throw new SluiceError(`The path ${oneLine(long, 80)} is over the limit of ${plural(MAX_PATH_BYTES, 'byte')}.`, {
    mend: 'Shorten it.',
    origin: 'policy',
  });
}

import { existsSync, readFileSync, statfsSync } from 'node:fs';

const FOLDER = '/dev/shm';
const NEEDED_BYTES = 4 * 2 ** 30;

/** A place for temporary files that is kept in memory, if there is one with room in which programs may run. */
export function memoryFolder() {
  if (process.platform !== 'linux' || !existsSync(FOLDER)) return undefined;
  const mount = readFileSync('/proc/self/mounts', 'utf8')
    .split('\n')
    .findLast((line) => line.includes(` ${FOLDER} `));
  const { bavail, bsize } = statfsSync(FOLDER);
  return mount && !mount.includes('noexec') && bavail * bsize >= NEEDED_BYTES ? FOLDER : undefined;
}

import type { Reader } from '../../store/store.ts';

/** The files that a moderator has not paused. A paused file is in no new challenge or calibration pair. */
export async function unpaused<File extends { path: string }>({ db }: Pick<Reader, 'db'>, files: File[]) {
  const paused = new Set((await db.selectFrom('paused_files').select('path').execute()).map(({ path }) => path));
  return files.filter(({ path }) => !paused.has(path));
}

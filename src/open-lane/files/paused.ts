import type { Reader, Store } from '../../store/store.ts';

export async function pausedPaths({ db }: Pick<Reader, 'db'>): Promise<string[]> {
  return (await db.selectFrom('paused_files').select('path').execute()).map(({ path }) => path);
}

/** The files that a moderator has not paused. A paused file is in no new challenge or calibration pair. */
export async function unpaused<File extends { path: string }>(reader: Pick<Reader, 'db'>, files: File[]) {
  const paused = new Set(await pausedPaths(reader));
  return files.filter(({ path }) => !paused.has(path));
}

/** A pause ends when its file leaves the allowlist, or it would come back with it. Read `paused` before `listed`. */
export async function endPausesOfUnlisted(store: Store, paused: string[], listed: { path: string }[]): Promise<void> {
  const gone = paused.filter((path) => !listed.some((file) => file.path === path));
  if (gone.length === 0) return;
  await store.transaction(({ db }) => db.deleteFrom('paused_files').where('path', 'in', gone).execute());
}

import { SluiceError } from '../../support/errors.ts';
import { inTurns } from '../../support/once.ts';
import { isIntact, markUsed } from './cache.ts';

export type HeldFolders = ReturnType<typeof heldFolders>;

const damaged = () =>
  new SluiceError("Files in Sluice's cache were altered or deleted while they were in use.", {
    mend: 'Try again, and Sluice rebuilds them.',
  });

/** The cached folders that one workspace's runs use. Once one is found damaged, nothing from those runs is believed. */
export function heldFolders() {
  const folders = new Set<string>();
  let isDamaged = false;
  let users = 0;
  let isUsedSinceWalk = false;
  let lastWalk = Promise.resolve(true);

  async function all(test: (folder: string) => Promise<boolean>): Promise<boolean> {
    if (!isDamaged && (await Promise.all([...folders].map(test))).includes(false)) isDamaged = true;
    return !isDamaged;
  }

  const walk = inTurns(() => all(isIntact));
  /** Quick: whether they are all there, and none is known to be damaged. It keeps them from being evicted. */
  const arePresent = () => all(markUsed);
  /** Walks them. */
  function areIntact(): Promise<boolean> {
    isUsedSinceWalk = users > 0;
    lastWalk = walk();
    return lastWalk;
  }

  return {
    hold: (folder: string) => void folders.add(folder),
    arePresent,
    areIntact,
    /** Runs `work`, which uses the folders. Throws where one is gone or is known to be damaged. */
    async use<T>(work: () => Promise<T>): Promise<T> {
      if (!(await arePresent())) throw damaged();
      users++;
      isUsedSinceWalk = true;
      return work().finally(() => users--);
    },
    /** Throws where a run so far may have met a damaged one. It walks only if one was used since the last walk. */
    async confirm() {
      if (!(await (isUsedSinceWalk ? areIntact() : lastWalk)) || isDamaged) throw damaged();
    },
  };
}

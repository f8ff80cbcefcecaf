import { SluiceError } from '../../support/errors.ts';
import { inTurns } from '../../support/once.ts';
import { isIntact, markUsed } from './cache.ts';

/** The cached folders that one workspace's runs use. Once one is found damaged, nothing from those runs is believed. */
export interface HeldFolders {
  hold(folder: string): void;
  /** Runs `work`, which uses the folders. Throws where one is gone or is known to be damaged. */
  use<T>(work: () => Promise<T>): Promise<T>;
  /** Quick: whether they are all there, and none is known to be damaged. It keeps them from being evicted. */
  arePresent(): Promise<boolean>;
  /** Walks them. */
  areIntact(): Promise<boolean>;
  /** Throws where a run so far may have met a damaged one. It walks only if one was used since the last walk. */
  confirm(): Promise<void>;
}

const damaged = () =>
  new SluiceError("Files in Sluice's cache were altered or deleted while they were in use.", {
    mend: 'Try again, and Sluice rebuilds them.',
  });

export function heldFolders(): HeldFolders {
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
  const arePresent = () => all(markUsed);
  function areIntact(): Promise<boolean> {
    isUsedSinceWalk = users > 0;
    lastWalk = walk();
    return lastWalk;
  }

  return {
    hold: (folder) => void folders.add(folder),
    arePresent,
    areIntact,
    async use(work) {
      if (!(await arePresent())) throw damaged();
      users++;
      isUsedSinceWalk = true;
      return work().finally(() => users--);
    },
    async confirm() {
      if (!(await (isUsedSinceWalk ? areIntact() : lastWalk)) || isDamaged) throw damaged();
    },
  };
}

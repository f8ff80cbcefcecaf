import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { giveToRunUser, isRoot, RUN_USER } from '../run-user.ts';
import type { EngineFacts, EngineName } from './engine.ts';

/** How a container's user comes to read Sluice's folders, and Sluice to own what `prepare` writes. */
export interface Ownership {
  options: string[];
  /** The container's user for a run with a writable mount, where that is not the usual one. */
  writer?: string;
  adopt(folder: string): Promise<void>;
}

/** They stay private, since the cache around them is. */
async function letOthersRead(folder: string): Promise<void> {
  await promisify(execFile)('chmod', ['-R', '--', 'a+rX', folder]);
}

export function ownershipUnder(engine: EngineName, { isRootless }: EngineFacts): Ownership {
  if (isRootless && engine === 'podman')
    return { options: ['--userns', `keep-id:uid=${RUN_USER},gid=${RUN_USER}`], adopt: async () => {} };
  if (isRoot() && !isRootless) return { options: [], adopt: giveToRunUser };
  // In rootless Docker, the one who started the engine is the container's user 0.
  const writer = isRootless ? '0:0' : `${process.geteuid?.()}:${process.getegid?.()}`;
  return { options: [], writer, adopt: letOthersRead };
}

import { findBase } from '../../repo/base-branch.ts';
import type { SharedBase } from '../../repo/clones.ts';
import { isAncestor } from '../../repo/commits.ts';
import { readCommittedConfig } from '../../repo/committed-config.ts';
import { isSameAddress, remoteAddresses } from '../../repo/remote-address.ts';
import type { Repository } from '../../repo/repository.ts';
import { isShallow } from '../../repo/shallow.ts';
import type { TrueBase } from '../../store/tables/clones.ts';
import { SluiceError } from '../../support/errors.ts';
import { shellWord } from '../../support/text.ts';
import { credentialOf } from '../forges/index.ts';
import { openRemote } from '../homes/remote.ts';

const ADOPT = 'run sluice adopt in the clone that replaces it';

/** Where the recorded base is, in this clone's words. Throws if the clone cannot share it. */
export async function findShared(repo: Repository, { address, location, branch, tip }: TrueBase): Promise<SharedBase> {
  if (!address) {
    throw new SluiceError(`This database belongs to the clone ${location}. It has no remote, so a second is refused.`, {
      mend: `Give it a remote, push ${branch}, run sluice queue there, and clone that remote. If it is gone, ${ADOPT}.`,
    });
  }
  const [remote] = [...(await remoteAddresses(repo))].find(([, each]) => isSameAddress(each, address)) ?? [];
  if (!remote) {
    throw new SluiceError(`This database belongs to the repository ${address}, which is not a remote of this clone.`, {
      mend: `Give each repository a database of its own. If this is the same one, add that remote; if it has moved, ${ADOPT}.`,
    });
  }
  if (await isShallow(repo)) {
    throw new SluiceError('This clone is shallow, so it may lack commits that the other clones work with.', {
      mend: `Run git fetch --unshallow ${shellWord(remote)}.`,
    });
  }
  return { remote, ref: `refs/remotes/${remote}/${branch}`, commit: tip };
}

/** Asks the remote. A forge's token is that of the settings which this clone already has. */
export async function fetchTip(repo: Repository, { remote, ref }: SharedBase, branch: string): Promise<string> {
  const settings = await readCommittedConfig(repo, { name: branch, commit: ref })
    .catch(() => findBase(repo))
    .catch(() => undefined);
  const forge = settings?.config.release.forge;
  const tip = await openRemote(repo, remote, forge && credentialOf(forge))
    .branch(branch)
    .tip();
  if (tip) return tip;
  throw new SluiceError(`The remote ${remote} has no branch ${branch}.`, {
    mend: 'Push it. If the base was renamed, run sluice adopt in a clone that has the new one.',
  });
}

/** The remote's tip, provided that the remote can take over the base of what has been the only clone. */
export async function tipToTakeOver(repo: Repository, record: TrueBase): Promise<string> {
  const { branch, location } = record;
  const shared = await findShared(repo, record);
  const tip = await fetchTip(repo, shared, branch);
  if (await isAncestor(repo, record.tip, tip)) return tip;
  throw new SluiceError(`${branch} in the clone ${location} has commits that ${shared.remote} lacks.`, {
    mend: `Push ${branch} from there, and run sluice queue there. If that clone is gone, ${ADOPT}.`,
  });
}

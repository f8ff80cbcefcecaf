import type { Settings } from '../../config/settings.ts';
import type { Standing } from '../../release/clones/index.ts';
import type { Repository } from '../../repo/repository.ts';
import { type Examination, type Finding, failure, ok, warning } from './examination.ts';

/** With PostgreSQL, says where the base lives, without joining. Gives the base if several clones share it. */
export async function examineClones({ attempt }: Examination, repo: Repository, settings: Settings) {
  if (!settings.DATABASE_URL) return undefined;
  const [{ storeOf }, { sandboxRefusal }, { standingOf }] = await Promise.all([
    import('../../app/app.ts'),
    import('../../app/strangers.ts'),
    import('../../release/clones/index.ts'),
  ]);
  const look = async () => {
    const store = await storeOf({ repo, settings });
    return Promise.all([standingOf(repo, store), sandboxRefusal({ store, settings })]).finally(store.close);
  };
  const [standing] =
    (await attempt('clones', look, ([found, refusal]) => [
      refusal ? failure(refusal.message, refusal.mend) : describe(found),
    ])) ?? [];
  return standing?.status === 'one_of_several' ? standing.base : undefined;
}

function describe({ status, record: { address, branch, location } }: Standing): Finding {
  if (status === 'one_of_several')
    return ok(`one of several; ${branch} on ${address} is the base, and gets each promotion`);
  const handOver = `${branch} on ${address} becomes the base, and promotions are pushed there`;
  if (status === 'second') return warning(`${location} is the only clone so far. Once this one is used, ${handOver}`);
  const second = address ? `with a second, ${handOver}` : 'it has no remote, so a second would be refused';
  return ok(`the only one, so its own base counts; ${second}`);
}

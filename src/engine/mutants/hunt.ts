import pLimit from 'p-limit';
import type { Base } from '../base.ts';
import type { TestCount } from '../tests/tally.ts';
import { type Control, runControl } from './control.ts';
import { coldRig, type Rig, type Scope } from './rig.ts';
import type { Sample } from './sample.ts';
import { type Fate, type TryMutant, trialsIn } from './trial.ts';
import { warmRig } from './warm.ts';

export interface Hunt {
  /** Tries each of the mutants, and answers in the same order. */
  tryAll(ids: readonly number[], form?: Parameters<TryMutant>[1]): Promise<Fate[]>;
}

interface HuntRequest extends Scope {
  /** The tests that pass on the incumbent. */
  expected: readonly TestCount[];
  /** Whether to go on where some of them fail without a mutant. Those then kill nothing. */
  isLenient: boolean;
}

/** Gives `work` the fastest rig in which the tests do what they do elsewhere. Undefined if there is none. */
export async function withHunt<T>(
  base: Base,
  sample: Sample,
  request: HuntRequest,
  work: (hunt: Hunt) => Promise<T>,
): Promise<T | undefined> {
  const { suite, files, isLenient } = request;
  const { build, credentials } = suite.facts.setup;

  async function huntIn(rig: Rig, accepts: (control: Control) => boolean): Promise<{ result: T } | undefined> {
    const lanes = pLimit({ concurrency: rig.lanes, rejectOnClear: true });
    try {
      const control = await runControl(rig, sample, request);
      if (!control || !accepts(control)) return undefined;
      const tryMutant = trialsIn(rig, sample, control, suite.timeLimitMs);
      return { result: await work({ tryAll: (ids, form) => lanes.map(ids, (id) => tryMutant(id, form)) }) };
    } finally {
      lanes.clearQueue();
      rig.reset();
    }
  }

  const workspace = await base.workspace();
  const host = sample.switches && !build ? suite.mutantHost : undefined;
  const warm =
    host &&
    (await workspace.withView({ files, credentials }, (view) =>
      huntIn(warmRig(request, sample.path, { host, workspace, view }), ({ isFaithful }) => isFaithful),
    ));
  const cold = coldRig(request, sample.path, base.settings.CONTRIB_RUN_BUDGET);
  return (warm ?? (await huntIn(cold, ({ isFaithful }) => isFaithful || isLenient)))?.result;
}

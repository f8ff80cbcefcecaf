import type { Base } from '../engine/base.ts';
import type { Progress } from '../engine/progress.ts';
import type { Release } from '../release/release.ts';
import { findBase } from '../repo/base-branch.ts';
import type { Repository } from '../repo/repository.ts';
import type { Store } from '../store/store.ts';
import type { Draft } from './agents/draft.ts';
import type { Hold } from './hold.ts';
import type { Task } from './task.ts';
import type { Judgement } from './verdict.ts';

/** One stay in one state. */
export interface Turn {
  repo: Repository;
  store: Store;
  hold: Hold;
  base: Base;
  draft: Draft;
  /** Aborted when the work is to stop, with the cause. */
  signal: AbortSignal;
  progress: Progress;
}

/** How a turn ended: with a gate's judgement, or else with Dev's finish. */
export interface Result {
  judgement?: Judgement;
  values: Partial<Task>;
}

/** The commit that a task builds on, with the settings of the base's present tip, so that mended ones count at once. */
export async function baseOf({ repo, engine }: Release, task: Task): Promise<Base> {
  return engine.base({ ...(await findBase(repo)), commit: task.base_commit });
}

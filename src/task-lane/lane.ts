import type { Settings } from '../config/settings.ts';
import type { Base } from '../engine/base/base.ts';
import type { Engine } from '../engine/engine.ts';
import type { Progress } from '../engine/progress.ts';
import type { Release } from '../release/release.ts';
import type { Repository } from '../repo/repository.ts';
import type { Store } from '../store/store.ts';
import type { Draft } from './agents/draft.ts';
import type { Hold } from './hold.ts';
import type { Task } from './task.ts';
import type { Judgement } from './verdict.ts';

/** What the task lane needs from the rest of Sluice. */
export interface TaskLane extends Release {
  engine: Engine;
  settings: Settings;
}

/** One stay in one state. */
export interface Turn {
  repo: Repository;
  store: Store;
  hold: Hold;
  /** The commit that the task builds on, with the settings of the base's present tip. */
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

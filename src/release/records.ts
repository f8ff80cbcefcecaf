import type { Promotion } from '../store/tables/promotions.ts';
import type { Health } from './metrics/figures.ts';

export interface PullRequest {
  number: number;
  url: string;
  branch: string;
  /** What Sluice pushed for it. */
  commit: string;
}

/** A rollback that has begun and not ended. */
export interface Undo {
  /** Declining a change that is in beta takes it out in the same way. */
  step: 'roll_back' | 'decline';
  /** A `running` one is finished after a crash. A `failed` one waits for a person to repeat it. */
  state: 'running' | 'failed';
  /** Becomes the promotion's `reason`. */
  why?: string;
  /** The deploy to beta failed. */
  neverRan?: boolean;
  /** A person says that they have taken the change out by hand, so a conflict is no reason to stop. */
  isSettled?: boolean | undefined;
  /** A person has asked again, after it fell short. */
  isRepeated?: boolean;
  /** The commit that its first try gave production, and so every later one. */
  target?: string;
}

const parsed = <T>(json: string | null): T | undefined => (json === null ? undefined : JSON.parse(json));

export const healthOf = ({ health }: Pick<Promotion, 'health'>) => parsed<Health>(health);
export const pullRequestOf = ({ pull_request }: Pick<Promotion, 'pull_request'>) => parsed<PullRequest>(pull_request);
export const undoOf = ({ undo }: Pick<Promotion, 'undo'>) => parsed<Undo>(undo);

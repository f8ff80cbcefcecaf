import type { TaskStatus } from '../store/tables/tasks.ts';
import { type Origin, SluiceError } from '../support/errors.ts';
import { plural } from '../support/text.ts';
import type { Verdict } from './verdict.ts';

export type WorkingStatus = Exclude<TaskStatus, 'awaiting_user' | 'blocked' | 'declined'>;

export interface Blocked {
  origin: Origin;
  reason: string;
  /** The state that resuming re-enters. */
  state: WorkingStatus;
}

export interface State {
  status: TaskStatus;
  corrections: number;
  blocked: Blocked | null;
}

export type Step =
  /** `qaApproved`: the correction was SecOps's, so QA's approval may carry over. */
  | { type: 'finish'; qaApproved: boolean }
  /** A branch without a task has no `maxCorrections`, since it has no Dev to make one. */
  | ({ type: 'verdict'; maxCorrections?: number } & Pick<Verdict, 'gate' | 'verdict'>)
  | { type: 'block'; origin: Origin; reason: string }
  | { type: 'resume' }
  /** For a task that has not finished. One that has is declined as a promotion. */
  | { type: 'decline' };

export const ROLE_NAMES = { dev: 'Dev', qa: 'QA', secops: 'SecOps' } as const;

export const isWorking = (status: TaskStatus): status is WorkingStatus =>
  status === 'in_progress' || status === 'awaiting_qa' || status === 'awaiting_secops';

export const UNFINISHED: TaskStatus[] = ['in_progress', 'awaiting_qa', 'awaiting_secops', 'blocked'];

/** Throws where the state does not allow the step. */
export function nextState(state: State, step: Step): State {
  const next = follow(state, step);
  if (!next) throw new SluiceError(`A task that is ${state.status} does not allow the step ${step.type}.`);
  return next;
}

function follow({ status, corrections, blocked }: State, step: Step): State | undefined {
  const to = (next: TaskStatus): State => ({ status: next, corrections, blocked: null });
  if (step.type === 'resume') return blocked ? to(blocked.state) : undefined;
  if (step.type === 'decline') return UNFINISHED.includes(status) ? to('declined') : undefined;
  if (!isWorking(status)) return undefined;
  const block = (origin: Origin, reason: string) => ({ ...to('blocked'), blocked: { origin, reason, state: status } });

  if (step.type === 'block') return block(step.origin, step.reason);
  if (step.type === 'finish') {
    return status === 'in_progress' ? to(step.qaApproved ? 'awaiting_secops' : 'awaiting_qa') : undefined;
  }

  const { gate, verdict, maxCorrections } = step;
  const isItsTurn = status === `awaiting_${gate}`;
  if (verdict === 'approved') return isItsTurn ? to(gate === 'qa' ? 'awaiting_secops' : 'awaiting_user') : undefined;
  // On the way back to SecOps, QA's approval may fail to carry over.
  if (!isItsTurn && status !== 'awaiting_secops') return undefined;
  if (maxCorrections === undefined)
    return block('code', `${ROLE_NAMES[gate]} asked for changes. Mend the branch and run it again.`);
  if (corrections < maxCorrections) return { ...to('in_progress'), corrections: corrections + 1 };
  return block(
    'policy',
    `${ROLE_NAMES[gate]} asked for changes after ${plural(corrections, 'correction')}, which is all that lane.max_corrections allows. To allow more, raise it in sluice.yaml and commit that.`,
  );
}

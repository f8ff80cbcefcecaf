import type { Promotion, PromotionStatus } from '../store/tables/promotions.ts';

export type Step =
  | 'approve'
  | 'decline'
  | 'pass'
  | 'fail'
  | 'land'
  | 'enter_beta'
  /** The window ended, and beta is healthy. */
  | 'stabilise'
  | 'fail_deploy'
  | 'redeploy'
  | 'roll_back'
  /** The base moved while the change was verified. */
  | 'overtaken'
  /** Something other than the change ended an approval: a conflict, an edit in the way, a broken sandbox. */
  | 'stop';

const WAITING = { approve: 'verifying', decline: 'declined' } as const;

const TRANSITIONS: Record<PromotionStatus, Partial<Record<Step, PromotionStatus | 'as_it_was'>>> = {
  proposed: WAITING,
  // Rolling back applies here and below only while the change is in beta or on the base.
  ci_failed: { ...WAITING, roll_back: 'rolled_back' },
  // Whoever holds the lock and finds this status has found an interrupted approval, which waits like any other.
  verifying: { ...WAITING, pass: 'deploying', fail: 'ci_failed', stop: 'as_it_was', roll_back: 'rolled_back' },
  deploying: {
    land: 'promoted',
    enter_beta: 'beta',
    fail_deploy: 'deploy_failed',
    overtaken: 'verifying',
    stop: 'as_it_was',
    roll_back: 'rolled_back',
  },
  beta: { ...WAITING, stabilise: 'stable', roll_back: 'rolled_back' },
  stable: { ...WAITING, roll_back: 'rolled_back' },
  deploy_failed: { redeploy: 'deploying', roll_back: 'rolled_back' },
  promoted: { roll_back: 'rolled_back' },
  declined: {},
  rolled_back: {},
};

type State = Pick<Promotion, 'status' | 'approved_from'>;

/** The state after a step, or undefined where the step is not allowed. */
export function nextState({ status, approved_from }: State, step: Step): State | undefined {
  const next = TRANSITIONS[status][step];
  if (!next) return undefined;
  if (next === 'as_it_was') return { status: approved_from ?? 'proposed', approved_from };
  const begins = step === 'redeploy' || (step === 'approve' && status !== 'verifying');
  return { status: next, approved_from: begins ? status : approved_from };
}

/** A rollback has begun and not ended. */
export const isRollingBack = ({ undo }: Pick<Promotion, 'undo'>): boolean => undo !== null;

/** A rollback does not wait for a verification, so it may have come in between. */
export const isBeingVerified = ({ status, undo }: Pick<Promotion, 'status' | 'undo'>): boolean =>
  status === 'verifying' && undo === null;

export const isOnBase = ({ status }: Pick<Promotion, 'status'>): boolean =>
  status === 'promoted' || status === 'deploy_failed';

/** There is something to roll back. */
export const isReleased = (promotion: Pick<Promotion, 'status' | 'holds'>): boolean =>
  isOnBase(promotion) || promotion.holds !== null;

import type { Promotion } from '../store/tables/promotions.ts';
import { keyOf } from '../support/digest.ts';
import { SluiceError } from '../support/errors.ts';
import { approvePromotion } from './approve.ts';
import { propose } from './promotions.ts';
import type { Proposal } from './proposal.ts';
import type { Decision, Release } from './release.ts';
import { declinePromotion, rollBackPromotion } from './rollback.ts';
import { isReleased, isRollingBack } from './states.ts';
import { exclusively, whileNothingMoves } from './turns.ts';

export interface Decidable {
  promotion: Promotion | undefined;
}

export type Abandonment = 'abandoned' | 'running' | 'finished';

/** A candidate or a task, as its lane knows it. */
export interface Subject<Entry extends Decidable> {
  read(): Promise<Entry>;
  /** The lane's own reason why it cannot be approved or declined. */
  whyNotWaiting(entry: Entry): string | undefined;
  proposal(entry: Entry): Promise<Proposal>;
  /** Names the content that an approval would land. */
  content(entry: Entry): string;
  beforeApproval?(promotion: Promotion, entry: Entry): Promise<void>;
  /** Ends work that has not finished, so that it can be declined. */
  abandon?(): Promise<Abandonment>;
}

export type Outcome<Entry> =
  | { status: 'done' | 'already_done' | 'failed'; entry: Entry }
  /** The step does not apply in this state, so nothing was tried. */
  | { status: 'refused'; entry: Entry; reason: string };

const MAX_REASON_BYTES = 8192;

/** Changes with the content, and with the findings that approving again would accept. */
export const contentIdOf = (content: string, promotion: Promotion | undefined) =>
  keyOf(content, promotion?.report ?? null);

export function approveSubject<Entry extends Decidable>(release: Release, subject: Subject<Entry>, decision: Decision) {
  const { production, shown, progress } = decision;
  const refusal = (entry: Entry, before: Entry) => {
    const { promotion } = entry;
    if (shown !== undefined && shown !== contentIdOf(subject.content(entry), promotion)) {
      return 'It has changed since it was shown. Read it again.';
    }
    // Approving again accepts what a verification flagged, so one that ended during the wait must be read first.
    const unseen = promotion?.report === (before.promotion?.report ?? null) ? undefined : promotion?.reason;
    return whyNotWaiting(subject, entry) ?? unseen ?? undefined;
  };
  return decide(release, subject, {
    turn: (work) => exclusively(release, work, progress),
    hasArrived: ({ status }) => status === 'promoted' || (!production && (status === 'beta' || status === 'stable')),
    refusal,
    async act(promotion, entry) {
      await subject.beforeApproval?.(promotion, entry);
      await approvePromotion(release, promotion, decision);
    },
  });
}

export async function declineSubject<Entry extends Decidable>(
  release: Release,
  subject: Subject<Entry>,
  decision: Decision & { reason?: string },
) {
  const reason = decision.reason?.trim() || undefined;
  if (reason && Buffer.byteLength(reason) > MAX_REASON_BYTES) {
    throw new SluiceError(`The reason is over the limit of ${MAX_REASON_BYTES} bytes.`, { mend: 'Shorten it.' });
  }
  const work = await subject.abandon?.();
  return decide(release, subject, {
    turn: (step) => exclusively(release, step, decision.progress),
    hasArrived: ({ status }) => status === 'declined',
    proposesSilently: true,
    refusal(entry) {
      if (work === 'running') return 'It is running. Stop that run, or wait for its end.';
      if (work === 'abandoned') return undefined;
      return entry.promotion?.status === 'deploy_failed'
        ? alreadyOnBase(entry.promotion)
        : whyNotWaiting(subject, entry);
    },
    act: (promotion) => declinePromotion(release, promotion, decision.actor, reason),
  });
}

export function rollBackSubject<Entry extends Decidable>(
  release: Release,
  subject: Subject<Entry>,
  decision: Decision,
) {
  return decide(release, subject, {
    turn: (work) => whileNothingMoves(release, async () => {}, decision.progress).then(work),
    hasArrived: ({ status }) => status === 'rolled_back',
    takesBack: true,
    refusal: ({ promotion }) =>
      promotion && isReleased(promotion)
        ? undefined
        : 'It is neither on the base nor in beta, so there is nothing to roll back.',
    act: (promotion) => rollBackPromotion(release, promotion, decision),
  });
}

const alreadyOnBase = ({ subject_id }: Promotion) =>
  `It is already on the base. To undo it, run sluice rollback ${subject_id}.`;

function whyNotWaiting<Entry extends Decidable>(subject: Subject<Entry>, entry: Entry): string | undefined {
  const { promotion } = entry;
  if (promotion?.status === 'declined') return 'It was declined.';
  if (promotion?.status === 'promoted') return alreadyOnBase(promotion);
  if (promotion?.status === 'rolled_back') return 'It was rolled back, and cannot be approved again.';
  return promotion && isReleased(promotion) ? undefined : subject.whyNotWaiting(entry);
}

interface Action<Entry> {
  turn<T>(work: () => Promise<T>): Promise<T>;
  hasArrived(promotion: Promotion): boolean;
  /** It may go on with a rollback that has failed. */
  takesBack?: boolean;
  /** A promotion that is made only to record this step was never up for approval. */
  proposesSilently?: boolean;
  /** `before` is the entry as it was before the wait for its turn. */
  refusal(entry: Entry, before: Entry): string | undefined;
  act(promotion: Promotion, entry: Entry): Promise<unknown>;
}

async function decide<Entry extends Decidable>(
  release: Release,
  subject: Subject<Entry>,
  action: Action<Entry>,
): Promise<Outcome<Entry>> {
  const hasArrived = ({ promotion }: Entry) => promotion && action.hasArrived(promotion) && !isRollingBack(promotion);
  const before = await subject.read();
  return action.turn(async () => {
    const entry = await subject.read();
    const { promotion } = entry;
    if (hasArrived(entry)) return { status: hasArrived(before) ? 'already_done' : 'done', entry };
    // An interrupted step has just been tried again, and its reason says what holds it up.
    const wasFinished = before.promotion?.status === 'deploying' && promotion?.status === 'deploy_failed';
    const isHeldUp = promotion?.status === 'deploying' || wasFinished || (promotion && isRollingBack(promotion));
    if (isHeldUp && !action.takesBack) return { status: 'failed', entry };
    if (promotion?.status === 'deploying' && promotion.reason) return { status: 'failed', entry };
    const reason = promotion?.status === 'deploying' ? undefined : action.refusal(entry, before);
    if (reason) return { status: 'refused', entry, reason };
    const silently = action.proposesSilently;
    await action.act(promotion ?? (await propose(release, await subject.proposal(entry), { silently })), entry);
    const after = await subject.read();
    return { status: hasArrived(after) ? 'done' : 'failed', entry: after };
  });
}

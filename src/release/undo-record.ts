import type { Promotion } from '../store/tables/promotions.ts';
import { because, update } from './promotions.ts';
import { type Undo, undoOf } from './records.ts';
import { AUTOMATIC, type Release } from './release.ts';

/** Recorded before anything moves, so that a crash cannot lose the decision. */
export function beginUndo(release: Release, promotion: Promotion, cause: Omit<Undo, 'state'>, actor: string) {
  const earlier = undoOf(promotion);
  const undo: Undo = { ...(earlier ?? cause), state: 'running', isRepeated: earlier !== undefined };
  undo.isSettled ||= cause.isSettled;
  const audit = { actor, action: undo.step === 'decline' ? 'decline' : 'rollback' } as const;
  const deciders = { decided_by: actor, ...(!earlier && { decided_before: promotion.decided_by }) };
  return update(release, promotion, { set: { undo: JSON.stringify(undo), ...deciders }, audit });
}

/** For a rollback that has changed nothing, so that the change stands as it did before. */
export function abandonUndo(release: Release, promotion: Promotion, error: unknown) {
  const cause = because(error);
  const decided_by = promotion.decided_before ?? promotion.decided_by;
  const message = `The rollback by ${promotion.decided_by} changed nothing, so the change is still on the base. ${cause.reason}`;
  const set = { undo: null, revert_commit: null, decided_by, ...cause };
  return update(release, promotion, { set, alert: { kind: 'rollback_failed', message } });
}

export function endUndo(
  release: Release,
  promotion: Promotion,
  { note, ...set }: { note?: string } & Partial<Pick<Promotion, 'revert_commit' | 'deployed_commit'>>,
) {
  const { step = 'roll_back', why } = undoOf(promotion) ?? {};
  // A decline's reason goes to the author, so nothing else is added to it.
  const reason = step === 'decline' ? why : [why, note].filter(Boolean).join(' ');
  const isAutomatic = promotion.decided_by === AUTOMATIC.rollback;
  const alert = isAutomatic
    ? ({ kind: 'rolled_back', message: `Rolled back from beta: ${reason}` } as const)
    : undefined;
  return update(release, promotion, { step, set: { ...set, undo: null, holds: null, reason }, alert });
}

export function failUndo(release: Release, promotion: Promotion, error: unknown) {
  const undo = undoOf(promotion);
  const { reason, origin } = because(error);
  const message = [undo?.why, reason, 'The change may still be running: repeat the rollback.']
    .filter(Boolean)
    .join(' ');
  const set = { undo: JSON.stringify({ ...undo, state: 'failed' }), reason: message, origin };
  return update(release, promotion, { set, alert: { kind: 'rollback_failed', message } });
}

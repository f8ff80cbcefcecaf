import { errorIn, httpStatusIn, turnOf } from '../behaviour/kinds.ts';
import type { Difference } from '../behaviour/referee.ts';
import type { Pin } from './undoing.ts';

/**
 * Whether the change's own tests mean a difference. If not: the part that makes it can be undone with those tests
 * green, or it lies on a path that they never take, or none of them shows it.
 */
export type Intent = { status: 'meant'; test: string } | { status: 'undoable' | 'untested_path' | 'not_shown' };

export interface Clues {
  isUndoable: boolean;
  /** Whether it takes a changed branch that no test runs. */
  takesUntestedPath: boolean;
  /** The change's tests that fail without the parts which it runs through. */
  tests: Pin['tests'];
}

/** How runners say that something should have thrown. */
const MISSED_ERROR =
  /missing expected (exception|rejection)|did not (raise|throw|reject)|not raised|(to|should) (throw|raise|reject|be rejected)|instead of reject|exception\b.* is thrown|(function returned|promise resolved) with|assert\.(throws|rejects)/i;

/** Whether a test fails without the change in the way that this difference would make it. */
function showsTheTurn(difference: Pick<Difference, 'before' | 'after' | 'aspect'>, message = ''): boolean {
  const turn = turnOf(difference);
  if (turn === 'now_hangs') return false;
  if (turn !== 'now_fails' && turn !== 'now_allowed') return true;
  const failing = turn === 'now_fails' ? difference.after : difference.before;
  const [status, error] = [httpStatusIn(failing), errorIn(failing)];
  if (status !== undefined) return message.includes(String(status));
  // An error that the runtime itself throws is no error that a test asks for, unless the test names it.
  if (turn === 'now_fails')
    return MISSED_ERROR.test(message) && (!error || !!error.fields || message.includes(error.text ?? ''));
  const said = error?.fields?.map(([, value]) => value).find((value) => typeof value === 'string');
  // The test's input may be in the message, so its first words must do.
  const opening = typeof said === 'string' ? /^[\p{L} ]{4,}/u.exec(said)?.[0].trim() : undefined;
  const name = error?.text !== 'Error' ? error?.text : undefined;
  return [opening, name].some((words) => words && message.includes(words));
}

export function intentOf(difference: Pick<Difference, 'before' | 'after' | 'aspect'>, clues: Clues): Intent {
  if (clues.isUndoable) return { status: 'undoable' };
  const test = clues.tests.find(({ message }) => showsTheTurn(difference, message));
  if (!test) return { status: 'not_shown' };
  return clues.takesUntestedPath ? { status: 'untested_path' } : { status: 'meant', test: test.name };
}

/** The tests of the pins in the function where a difference arises. Where that is not known, those of all pins. */
export function testsAbout(
  pins: readonly Pin[],
  path: string,
  spans: readonly { line: number; lastLine: number }[],
): Pin['tests'] {
  const isInside = ({ line }: { line: number }) => spans.some((span) => span.line <= line && line <= span.lastLine);
  const near = pins.filter((pin) => pin.path === path && pin.parts?.some(isInside));
  // The smallest pieces were tried last, and tell most.
  return (near.length > 0 ? near : pins).toReversed().flatMap(({ tests }) => tests);
}

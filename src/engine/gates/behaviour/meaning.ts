import type { ChangedFile } from '../../../repo/change.ts';
import type { Suite } from '../../base/suite.ts';
import { alsoFrom, type Examination, examine } from '../../behaviour/examine.ts';
import { turnOf } from '../../behaviour/kinds.ts';
import type { Subject } from '../../behaviour/pair.ts';
import type { Recordings } from '../../behaviour/recordings.ts';
import type { Difference } from '../../behaviour/referee.ts';
import { type Intent, intentOf, testsAbout } from '../../intent/rules.ts';
import { type Undoing, undoWhatTestsAllow } from '../../intent/undoing.ts';
import type { GateInput } from '../gate.ts';
import type { Source } from './subjects.ts';
import { MAX_KINDS } from './work.ts';

/** A source file after its search. */
export interface Searched extends Source {
  subject: Subject;
  recordings: Recordings;
  examination: Examination;
}

export interface Weighed {
  difference: Difference;
  /** Absent where no difference can be meant. */
  intent?: Intent;
}

const differencesIn = ({ examination }: Searched): Difference[] => examination.search?.differences ?? [];

/** Tries the change's tests without each of `paths`, and without each part of a file in which something differs. */
export function tryUndoing(
  suite: Suite,
  files: readonly ChangedFile[],
  paths: readonly string[],
  searched: readonly Searched[],
): Promise<Undoing> {
  const suspects = paths.map((path) => {
    const differing = searched.find((each) => each.file.path === path && differencesIn(each).length > 0);
    return {
      path,
      functions: differing?.examination.outlines.after?.branches.flatMap((branch) => branch.function ?? []),
    };
  });
  // Callers go first, since a new file can be undone only once nothing uses it.
  const order = ({ functions }: (typeof suspects)[number]) => (functions ? 0 : 1);
  return undoWhatTestsAllow({ suite, files, suspects: suspects.sort((a, b) => order(a) - order(b)) });
}

const isAlike = (a: Difference, b: Difference): boolean =>
  turnOf(a) === turnOf(b) && String(a.plan.targets.at(-1)?.path) === String(b.plan.targets.at(-1)?.path);

/**
 * What the needless parts of the change do: those of its differences that go when they are undone, and any that a
 * meant one hid. For those, the change is compared with the part of itself that its tests need.
 */
async function fromNeedlessParts(
  searched: Searched,
  { needed, needsAny }: Undoing,
  { seed, isBrief }: GateInput,
): Promise<Difference[]> {
  const { subject, recordings, examination, file } = searched;
  const found = differencesIn(searched);
  if (!needsAny) return found;
  if (subject.files.every((each) => needed.includes(each))) return [];
  const lesser = { ...subject, earlier: needed };
  const undoable = await alsoFrom(lesser, found);
  if (undoable.length === found.length && !needed.some(({ path }) => path === file.path)) return undoable;

  const options = { seed, isBrief, maxDifferences: MAX_KINDS, recordedOn: examination.outlines.before };
  const { search } = await examine(lesser, recordings, options);
  const hidden = (search?.differences ?? []).filter((each) => !undoable.some((other) => isAlike(each, other)));
  // Half of a change may be broken in ways of its own, so the base must agree with it.
  return [...undoable, ...(hidden.length > 0 ? await alsoFrom(subject, hidden) : [])];
}

/** Says of each difference in a file whether the change's tests mean it. */
export async function weigh(
  searched: Searched,
  undoing: Undoing,
  tested: ReadonlySet<number>,
  input: GateInput,
): Promise<Weighed[]> {
  const found = differencesIn(searched);
  if (found.length === 0) return [];
  const undoable = await fromNeedlessParts(searched, undoing, input);
  const { outlines, branches } = searched.examination;
  const outlined = outlines.after?.branches ?? [];
  return [...new Set([...undoable, ...found])].map((difference) => {
    const taken = difference.trail.after.filter((id) => branches.after.changed.includes(id));
    const functions = taken.flatMap((id) => outlined[outlined[id]?.within ?? -1]?.function ?? []);
    const clues = {
      isOnlyTurn: found.every((other) => turnOf(other) === turnOf(difference)),
      isUndoable: undoable.includes(difference),
      takesUntestedPath: taken.some((id) => !tested.has(id)),
      tests: testsAbout(undoing.pins, searched.file.path, functions),
    };
    return { difference, intent: intentOf(difference, clues) };
  });
}

import { type ChangedFile, textOf } from '../../../repo/change.ts';
import { alsoFrom, type Examination, examine } from '../../behaviour/examine.ts';
import { subjectOf, type Versions, withHosts } from '../../behaviour/hosts.ts';
import type { Difference } from '../../behaviour/kinds.ts';
import { turnOf } from '../../behaviour/kinds.ts';
import type { Recordings } from '../../behaviour/recordings.ts';
import { type Intent, intentOf, isVersionNumber, testsAbout } from '../../intent/rules.ts';
import { type Undoing, undoWhatTestsAllow } from '../../intent/undoing.ts';
import { casesOf } from '../../tests/run.ts';
import { idOf } from '../../tests/tally.ts';
import type { Trace } from '../../tests/trace.ts';
import type { GateInput } from '../gate.ts';
import type { Source } from '../shared.ts';
import { MAX_KINDS } from './work.ts';

/** A source file after its search. */
export interface Searched extends Source {
  /** As they were loaded. */
  versions: Versions;
  recordings: Recordings;
  examination: Examination;
}

export interface Weighed {
  difference: Difference;
  /** Absent where no difference can be meant. */
  intent?: Intent;
}

const differencesIn = ({ examination }: Searched): Difference[] => examination.search?.differences ?? [];

/** Tries the change's tests without each of its files, and without each part of its data and of the code that differs. */
export async function tryUndoing(
  { shared }: GateInput,
  { suite, files, signal }: Versions,
  { code, data }: Record<'code' | 'data', readonly ChangedFile[]>,
  searched: readonly Searched[],
): Promise<Undoing> {
  const ofCode = code.map(({ path }) => {
    const differing = searched.find((each) => each.file.path === path && differencesIn(each).length > 0);
    return {
      path,
      functions: differing?.examination.outlines.after?.branches.flatMap((branch) => branch.function ?? []),
    };
  });
  const ofData = data.map(({ path, before, after }) => ({ path, functions: before && after ? [] : undefined }));
  const suspects = [...ofCode, ...ofData];
  // Callers go first, since a new file can be undone only once nothing uses it.
  const order = ({ functions }: (typeof suspects)[number]) => (functions ? 0 : 1);
  const onBase = new Set(suite.facts.tests.map(idOf));
  const fresh = casesOf(await shared.tests()).filter((test) => !onBase.has(idOf(test)));
  // No trace shows which tests read data.
  const affected = suite.isQuick || data.length > 0 ? undefined : [...fresh, ...(await shared.testsOfChange())];
  return undoWhatTestsAllow({ suite, files, signal, affected, suspects: suspects.sort((a, b) => order(a) - order(b)) });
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
  { seed, isBrief, deadline }: GateInput,
): Promise<Difference[]> {
  const { versions, recordings, examination, file, path, language } = searched;
  const found = differencesIn(searched);
  if (!needsAny) return found;
  if (versions.files.every((each) => needed.includes(each))) return [];
  const lesser = { ...versions, earlier: needed };
  const { undoable, hidden } = await withHosts(lesser, async (hosts) => {
    const undoable = await alsoFrom(hosts, searched, found);
    if (undoable.length === found.length && !needed.some((each) => each.path === path)) return { undoable, hidden: [] };
    const { search } = await examine(hosts, await subjectOf(lesser, path, language), recordings, {
      ...{ seed, isBrief, maxDifferences: MAX_KINDS, recordedOn: examination.outlines.before },
      source: file.before ? textOf(file.before) : '',
      withinMs: deadline && deadline.leftMs() / 2,
    });
    return {
      undoable,
      hidden: (search?.differences ?? []).filter((each) => !undoable.some((other) => isAlike(each, other))),
    };
  });
  // Half of a change may be broken in ways of its own, so the base must agree with it.
  return [
    ...undoable,
    ...(hidden.length > 0 ? await withHosts(versions, (hosts) => alsoFrom(hosts, searched, hidden)) : []),
  ];
}

/** Whether a function has gained a parameter that every new call of the tests passes, so that none shows what old callers get. */
function testsOnlyNewParameter(id: number, { examination, recordings }: Searched, { calls }: Trace): boolean {
  const { before, after } = examination.outlines;
  const name = after?.branches[id]?.function?.name;
  const old = before?.functions.find((each) => name && before.branches[each.id]?.function?.name === name);
  const now = after?.functions.find((each) => each.id === id);
  if (!old || !now || now.parameters.length <= old.parameters.length) return false;
  const known = new Set(recordings.get(old.id)?.map((args) => JSON.stringify(args)));
  const asBefore = (calls.get(id) ?? []).filter((args) => args.length <= old.parameters.length);
  // Some functions are recorded with their defaults filled in, and then this cannot be told.
  return asBefore.length > 0 && asBefore.every((args) => known.has(JSON.stringify(args)));
}

/** Says of each difference in a file whether the change's tests mean it. */
export async function weigh(searched: Searched, undoing: Undoing, trace: Trace, input: GateInput): Promise<Weighed[]> {
  const found = differencesIn(searched);
  if (found.length === 0) return [];
  const undoable = await fromNeedlessParts(searched, undoing, input);
  const { outlines, branches } = searched.examination;
  const outlined = outlines.after?.branches ?? [];
  return [...new Set([...undoable, ...found])].map((difference) => {
    if (isVersionNumber(difference)) return { difference, intent: { status: 'listed' } };
    const taken = difference.trail.after.filter((id) => branches.after.changed.includes(id));
    const bodies = taken.flatMap((id) => outlined[id]?.within ?? []);
    const functions = bodies.flatMap((id) => outlined[id]?.function ?? []);
    const isBeyondTests = bodies.length > 0 && bodies.every((id) => testsOnlyNewParameter(id, searched, trace));
    const clues = {
      isOnlyTurn: found.every((other) => turnOf(other) === turnOf(difference)),
      isUndoable: undoable.includes(difference),
      takesUntestedPath: taken.some((id) => !trace.reached.has(id)),
      tests: isBeyondTests ? [] : testsAbout(undoing.pins, searched.file.path, functions),
    };
    return { difference, intent: intentOf(difference, clues) };
  });
}

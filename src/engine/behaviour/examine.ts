import { isDeepStrictEqual } from 'node:util';
import { seededRandom } from '../../support/random.ts';
import { MAX_CALLABLES, type Outline, observationsIn } from '../calls/protocol.ts';
import { type Catalogue, openCatalogue } from './catalogue.ts';
import { type Branches, branchesNotIn } from './changed.ts';
import { effortFor } from './effort.ts';
import { type Explorer, openExplorer } from './explorer.ts';
import { vocabularyOf } from './inputs/vocabulary.ts';
import type { Difference } from './kinds.ts';
import { both, type Pair, type Subject, withSides } from './pair.ts';
import { type Recordings, renumbered } from './recordings.ts';
import { PATIENT_ALLOWANCE } from './referee.ts';
import { type SearchResult, search } from './search.ts';
import { isFailure, type Side } from './side.ts';

export interface Unloadable {
  version: keyof Pair<unknown>;
  cause: string;
}

/** Both versions, loaded, and what is known about calling them. */
export interface Loaded {
  outlines: Pair<Outline>;
  branches: Pair<Branches>;
  catalogue: Catalogue;
  explorer: Explorer;
  hasTooManyExports: boolean;
}

export interface Examination {
  /** A version is missing where even its text could not be read. */
  outlines: Partial<Pair<Outline>>;
  branches: Pair<Branches>;
  unloadable?: Unloadable;
  search?: SearchResult;
  /** Recorded calls whose arguments cannot travel. */
  notCarried: number;
}

type Loading =
  | { status: 'loaded'; loaded: Loaded }
  | { status: 'unloadable'; unloadable: Unloadable; outlines: Partial<Pair<Outline>> };

export async function loadBoth(
  sides: Pair<Side>,
  recorded: Recordings,
  seed: number,
  recordedOn?: Outline,
): Promise<Loading> {
  const { before, after } = await both(sides, (side) => side.outline());
  const unloadable = (version: Unloadable['version'], cause: string, outlines = {}): Loading => ({
    status: 'unloadable',
    unloadable: { version, cause },
    outlines,
  });
  if (isFailure(after)) return unloadable('after', after.failure);
  if (isFailure(before)) return unloadable('before', before.failure, { after });

  const outlines = { before, after };
  const branches = { before: branchesNotIn(after, before), after: branchesNotIn(before, after) };
  const exported = await both(sides, (side, name) => side.load(branches[name].watched));
  if (isFailure(exported.before)) return unloadable('before', exported.before.failure, outlines);
  if (isFailure(exported.after)) return unloadable('after', exported.after.failure, outlines);

  const recordings = recordedOn ? renumbered(recorded, recordedOn, before) : recorded;
  const vocabulary = vocabularyOf(before, after);
  for (const calls of recordings.values()) for (const args of calls.slice(0, 40)) args.forEach(vocabulary.addValue);
  const catalogue = openCatalogue(
    outlines,
    { before: exported.before.callables, after: exported.after.callables },
    recordings,
    vocabulary,
  );
  const explorer = openExplorer(seededRandom(seed), vocabulary, catalogue, branches.before.watched);
  const hasTooManyExports = [exported.before, exported.after].some(({ callables }) => callables.length > MAX_CALLABLES);
  return { status: 'loaded', loaded: { outlines, branches, catalogue, explorer, hasTooManyExports } };
}

interface Options {
  seed: number;
  maxDifferences: number;
  isBrief?: boolean;
}

/** Looks for inputs on which the new version of a file differs. `recordedOn` is the outline that numbers `recordings`. */
export function examine(
  subject: Subject,
  recordings: Recordings,
  { seed, maxDifferences, isBrief = false, recordedOn }: Options & { recordedOn?: Outline },
): Promise<Examination> {
  return withSides(subject, async (open): Promise<Examination> => {
    const sides = open();
    if (!subject.workspace.tree.entries.has(subject.path)) {
      const after = await sides.after.outline();
      if (!isFailure(after)) return unsearched({ after });
      return { ...unsearched({}), unloadable: { version: 'after', cause: after.failure } };
    }
    const loading = await loadBoth(sides, recordings, seed, recordedOn);
    if (loading.status === 'unloadable') return { ...unsearched(loading.outlines), unloadable: loading.unloadable };

    const { outlines, branches, catalogue, explorer, hasTooManyExports } = loading.loaded;
    const source = (await subject.workspace.tree.readText(subject.path)) ?? '';
    const effort = effortFor(branches, isBrief);
    const result = await search({
      sides,
      openFresh: open,
      source,
      catalogue,
      branches,
      explorer,
      effort,
      maxDifferences,
    });
    const notCarried = catalogue.roots.reduce(
      (sum, { id = -1, recorded }) => sum + (recordings.get(id)?.length ?? 0) - recorded.length,
      0,
    );
    const missedExports = result.missedExports || hasTooManyExports;
    return { outlines, branches, notCarried, search: { ...result, missedExports } };
  });
}

function unsearched(outlines: Partial<Pair<Outline>>): Examination {
  const { before, after } = outlines;
  const notIn = (other?: Outline, own?: Outline) => (own ? branchesNotIn(other, own) : { changed: [], watched: [] });
  return { outlines, branches: { before: notIn(after, before), after: notIn(before, after) }, notCarried: 0 };
}

/** Those of the differences on which the subject's old version does just what theirs did. If it does not load, none is ruled out. */
export function alsoFrom(subject: Subject, differences: readonly Difference[]): Promise<Difference[]> {
  return withSides(subject, async (open) => {
    const side = open().before;
    if (isFailure(await side.outline()) || isFailure(await side.load([]))) return [...differences];
    const alike: Difference[] = [];
    for (const difference of differences) {
      const { outcomes } = await side.run([difference.plan], PATIENT_ALLOWANCE, true);
      if (isDeepStrictEqual(observationsIn(outcomes[0])?.at(-1), difference.before)) alike.push(difference);
    }
    return alike;
  });
}

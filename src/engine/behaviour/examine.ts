import { seededRandom } from '../../support/random.ts';
import type { Suite } from '../base/suite.ts';
import { type Catalogue, openCatalogue } from './catalogue.ts';
import { type Branches, branchesNotIn } from './changed.ts';
import { effortFor } from './effort.ts';
import { type Explorer, openExplorer } from './explorer.ts';
import { vocabularyOf } from './inputs/vocabulary.ts';
import { both, type Pair, type Subject, withSides } from './pair.ts';
import type { Outline } from './protocol.ts';
import { branchesRunByTests, type Recordings, recordedCalls } from './recordings.ts';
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
}

export interface Examination {
  /** Undefined where even the new version's text could not be read. */
  outline?: Outline;
  changed: number[];
  /** The changed branches that no call and no test ran. */
  unreached: number[];
  /** Those that only tests ran, so that nothing was compared there. */
  onlyTested: number[];
  unloadable?: Unloadable;
  search?: SearchResult;
  /** Recorded calls whose arguments cannot travel. */
  notCarried: number;
}

type Loading =
  | { status: 'loaded'; loaded: Loaded }
  | { status: 'unloadable'; unloadable: Unloadable; outlines: Partial<Pair<Outline>> };

export async function loadBoth(sides: Pair<Side>, recordings: Recordings, seed: number): Promise<Loading> {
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

  const vocabulary = vocabularyOf(before, after);
  for (const calls of recordings.values()) for (const args of calls.slice(0, 40)) args.forEach(vocabulary.addValue);
  const catalogue = openCatalogue(
    outlines,
    { before: exported.before.callables, after: exported.after.callables },
    recordings,
    vocabulary,
  );
  const explorer = openExplorer(seededRandom(seed), vocabulary, catalogue);
  return { status: 'loaded', loaded: { outlines, branches, catalogue, explorer } };
}

/** Looks for inputs on which the new version of a file differs, and for changed code that nothing runs. */
export async function examine(
  subject: Subject,
  suite: Suite,
  { seed, maxDifferences, isBrief = false }: { seed: number; maxDifferences: number; isBrief?: boolean },
): Promise<Examination> {
  const isNew = !subject.workspace.tree.entries.has(subject.path);
  const recordings: Recordings = isNew ? new Map() : await recordedCalls(subject, suite);

  const found = await withSides(subject, async (open): Promise<Omit<Examination, 'unreached' | 'onlyTested'>> => {
    const sides = open();
    if (isNew) {
      const outline = await sides.after.outline();
      if (isFailure(outline))
        return { changed: [], notCarried: 0, unloadable: { version: 'after', cause: outline.failure } };
      return { outline, changed: branchesNotIn(undefined, outline).changed, notCarried: 0 };
    }
    const loading = await loadBoth(sides, recordings, seed);
    if (loading.status === 'unloadable') {
      const { before, after } = loading.outlines;
      return {
        outline: after,
        changed: after ? branchesNotIn(before, after).changed : [],
        notCarried: 0,
        unloadable: loading.unloadable,
      };
    }
    const { outlines, branches, catalogue, explorer } = loading.loaded;
    const result = await search({
      sides,
      openFresh: open,
      catalogue,
      explorer,
      effort: effortFor(branches, isBrief),
      maxDifferences,
    });
    const notCarried = catalogue.roots.reduce(
      (sum, { id = -1, recorded }) => sum + (recordings.get(id)?.length ?? 0) - recorded.length,
      0,
    );
    return { outline: outlines.after, changed: branches.after.changed, notCarried, search: result };
  });

  const uncalled = found.changed.filter((id) => !found.search?.reached.has(id));
  const isDecided = (found.search?.differences.length ?? 0) >= maxDifferences;
  if (uncalled.length === 0 || isDecided) return { ...found, unreached: [], onlyTested: [] };
  // A run of the tests cannot be called off, so it waits until they are known to end.
  await subject.turn;
  const tested = await branchesRunByTests(subject, suite);
  return {
    ...found,
    unreached: uncalled.filter((id) => !tested.has(id)),
    onlyTested: uncalled.filter((id) => tested.has(id)),
  };
}

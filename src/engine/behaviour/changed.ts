import { diffArrays } from 'diff';
import { surplusOver } from '../../support/lists.ts';
import type { Outline } from '../calls/protocol.ts';

export interface Branches {
  /** Those whose own code, condition or place the other version does not have, whatever the layout and the names of locals. */
  changed: number[];
  /** Those, and the ones that use something whose definition has changed. The search heads for these. */
  watched: number[];
}

type Branch = Outline['branches'][number];

const MAX_EDITS = 2000;

/** For each branch, all the code of its function, with that function's name. */
function surroundings(branches: readonly Branch[]): string[] {
  const texts = new Map<number | undefined, string>();
  for (const { within, defined, function: own } of branches)
    texts.set(within, `${texts.get(within) ?? ''} ${own?.name ?? ''} ${defined}`);
  return branches.map(({ within }) => texts.get(within) ?? '');
}

/** Two arms or two bodies that trade places are the same code, and another program. A whole function may move. */
function movedAmong(other: readonly Branch[], branches: readonly Branch[]): (id: number) => boolean {
  const isSame = (a: Branch, b: Branch) => a.defined === b.defined || a.named === b.named;
  const runs = diffArrays([...other], [...branches], { comparator: isSame, maxEditLength: MAX_EDITS });
  const isInPlace = runs?.flatMap(({ value, added, removed }) => (removed ? [] : value.map(() => !added)));
  const [known, around] = [new Set(surroundings(other)), surroundings(branches)];
  return (id) => !isInPlace?.[id] && !known.has(around[id] ?? '');
}

export function branchesNotIn(other: Outline | undefined, { branches }: Outline): Branches {
  const others = other?.branches ?? [];
  const lacks = (print: 'named' | 'defined') => branches.map(surplusOver(others, (branch) => branch[print]));
  const [byName, byDefinition, hasMoved] = [lacks('named'), lacks('defined'), movedAmong(others, branches)];
  const isChanged = (id: number) => (byName[id] && byDefinition[id]) || hasMoved(id);
  const watched = [...branches.keys()].filter((id) => byDefinition[id] || isChanged(id));
  return { changed: watched.filter(isChanged), watched };
}

import type { Outline } from './protocol.ts';

export interface Branches {
  /** Those whose own code or condition the other version does not have, whatever the layout and the names of locals. */
  changed: number[];
  /** Those, and the ones that use something whose definition has changed. The search heads for these. */
  watched: number[];
}

export function branchesNotIn(other: Outline | undefined, { branches }: Outline): Branches {
  const lacks = (print: 'named' | 'defined') => {
    const left = new Map<string, number>();
    for (const branch of other?.branches ?? []) left.set(branch[print], (left.get(branch[print]) ?? 0) + 1);
    return branches.map((branch) => {
      const count = left.get(branch[print]) ?? 0;
      left.set(branch[print], count - 1);
      return count <= 0;
    });
  };
  const [byName, byDefinition] = [lacks('named'), lacks('defined')];
  const watched = [...branches.keys()].filter((id) => byDefinition[id]);
  return { changed: watched.filter((id) => byName[id]), watched };
}

import type { Base } from '../base.ts';
import type { Mutant } from '../languages/mutation-support.ts';
import type { TestCount } from '../tests/tally.ts';
import { type Hunt, withHunt } from './hunt.ts';
import type { Scope } from './rig.ts';
import { type Census, survivorIds } from './survivors.ts';

/**
 * A kill must happen in both forms. Behind a switch, the file's functions read the same with the mutant as without;
 * written out, there is no switch to detect. So neither reading the source nor watching for Sluice kills one.
 */
async function confirmedKills({ tryAll }: Hunt, survivors: number[]): Promise<number[]> {
  const killedAmong = async (ids: number[], form: 'switched' | 'edited') => {
    const fates = await tryAll(ids, form);
    return ids.filter((_, index) => fates[index] === 'killed');
  };
  const kills = await killedAmong(await killedAmong(survivors, 'switched'), 'edited');
  // The verdict may rest on one kill, so that one is seen a third time: a test that fails at random gains little.
  while (kills.length > 0 && (await killedAmong(kills.slice(0, 1), 'switched')).length === 0) kills.shift();
  return kills;
}

/** The mutants that the base's tests miss and the new ones kill. `expected` are the new tests. */
export async function newKills(base: Base, census: Census, scope: Scope, expected: TestCount[]): Promise<Mutant[]> {
  const survivors = survivorIds(census);
  if (survivors.length === 0) return [];
  const request = { ...scope, expected, isLenient: true };
  const kills = await withHunt(base, census.sample, request, (hunt) => confirmedKills(hunt, survivors));
  return (kills ?? []).flatMap((id) => census.sample.mutants[id] ?? []);
}

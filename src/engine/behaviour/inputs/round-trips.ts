import { observationsIn } from '../../calls/protocol.ts';
import { kindOf, type Value } from '../../calls/value.ts';
import type { Catalogue, Target } from '../catalogue.ts';
import type { Entry } from '../corpus.ts';
import { usualKinds } from '../fitting.ts';

/** A call to add to a case: `value` is its first argument, and `on` the earlier call whose result has it. */
export interface RoundTrip {
  on: number | undefined;
  target: Target;
  value: Value;
}

const MAX_PER_TARGET = 4;
const MAX_IN_ALL = 400;

/**
 * Hands the text or bytes that one function made to the others beside it. No blind input gets past a signature or a
 * checksum, but what `sign` gave gets through `verify`.
 */
export function openRoundTrips(catalogue: Catalogue): (entry: Entry, outcome: string | undefined) => RoundTrip[] {
  const given = new Map<Target, number>();
  let left = MAX_IN_ALL;
  return ({ plan, types }, outcome) => {
    const maker = plan.targets.at(-1);
    if (maker?.how !== 'call' || left <= 0 || (given.get(maker) ?? 0) >= MAX_PER_TARGET) return [];
    const last = observationsIn(outcome)?.[plan.calls.length - 1];
    if (last?.ending !== 'returned' || !last.value || !['string', 'bytes'].includes(kindOf(last.value))) return [];
    if (!catalogue.isExpected(plan)) return [];
    given.set(maker, (given.get(maker) ?? 0) + 1);

    const { value } = last;
    const on = plan.calls.at(-1)?.on;
    const takesIt = ({ how, parameters: [first] }: Target) =>
      how !== 'get' && !!first && usualKinds(first).includes(kindOf(value));
    const takers = (on === undefined ? catalogue.roots : catalogue.membersOf(types[on] ?? ''))
      .filter((target) => target !== maker && takesIt(target))
      .slice(0, left);
    left -= takers.length;
    return takers.map((target) => ({ on, target, value }));
  };
}

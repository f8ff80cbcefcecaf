import type { Random } from '../../support/random.ts';
import { sizeOfCase } from '../calls/sequences.ts';
import type { Plan, Target } from './catalogue.ts';

/** A case that did something new, and so is worth varying. */
export interface Entry {
  plan: Plan;
  /** For each call, the type of its result where that has members to call. */
  types: (string | null)[];
}

export type Corpus = ReturnType<typeof openCorpus>;

type Shelves<Key> = Map<Key, Entry[]>;

const PRODUCERS_PER_TYPE = 30;

export function openCorpus() {
  const byBranch: Shelves<string> = new Map();
  const byTarget: Shelves<Target | undefined> = new Map();
  const producers: Shelves<string> = new Map();
  const sizes = new Map<Entry, number>();
  const sizeOf = (entry: Entry) => sizes.get(entry) ?? 0;
  const file = <Key>(shelves: Shelves<Key>, key: Key, entry: Entry) => {
    const shelf = shelves.get(key);
    if (shelf) shelf.push(entry);
    else shelves.set(key, [entry]);
  };

  return {
    /** `touched` names the changed branches that it ran, on either side. */
    add(entry: Entry, touched: readonly string[]): void {
      sizes.set(entry, sizeOfCase(entry.plan));
      file(byTarget, entry.plan.targets.at(-1), entry);
      for (const branch of touched) file(byBranch, branch, entry);
      const type = entry.types.at(-1);
      if (type && entry.types.length <= 2 && (producers.get(type)?.length ?? 0) < PRODUCERS_PER_TYPE)
        file(producers, type, entry);
    },
    /** Mostly an entry that runs changed code, with every changed branch as likely as any other. */
    pick(random: Random): Entry | undefined {
      const shelves = byBranch.size > 0 && random.chance(0.8) ? byBranch : byTarget;
      const shelf = random.pick([...shelves.values()]) ?? [];
      // A small case runs sooner, and a change to it is likelier to hit the part that matters.
      const [one, other] = [random.pick(shelf), random.pick(shelf)];
      return one && other && sizeOf(other) < sizeOf(one) ? other : one;
    },
    producerOf: (type: string, random: Random) => random.pick(producers.get(type) ?? []),
    all: () => [...byTarget.values()].flat(),
  };
}

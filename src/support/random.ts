/** A sequence of choices that one seed always repeats. Not for secrets. */
export interface Random {
  /** From 0 up to, but not including, 1. */
  fraction(): number;
  below(limit: number): number;
  between(low: number, high: number): number;
  chance(probability: number): boolean;
  /** Undefined only for an empty list. */
  pick<T>(items: readonly T[]): T | undefined;
  /** Calls one of the functions, each as often as its weight says. */
  oneOf<T>(choices: readonly (readonly [weight: number, choose: () => T])[]): T;
  shuffled<T>(items: readonly T[]): T[];
}

export function seededRandom(seed: number): Random {
  let state = seed | 0;
  function fraction(): number {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }
  const below = (limit: number) => Math.floor(fraction() * limit);

  return {
    fraction,
    below,
    between: (low, high) => low + below(high - low + 1),
    chance: (probability) => fraction() < probability,
    pick: (items) => items[below(items.length)],
    oneOf(choices) {
      let total = 0;
      for (const [weight] of choices) total += weight;
      let left = fraction() * total;
      for (const [weight, choose] of choices) {
        left -= weight;
        if (left < 0) return choose();
      }
      throw new RangeError('There is nothing to choose from.');
    },
    shuffled: (items) =>
      items
        .map((item) => ({ item, rank: fraction() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}

/** Stands in a pair wherever a candidate's id could. */
export const INCUMBENT = 'incumbent';

export type Pair = readonly [string, string];

/** One review, as far as it counts. */
export interface Vote {
  reviewer: string;
  /** In the order shown. */
  pair: Pair;
  /** Null for a tie. */
  better: string | null;
  /** The sides whose regression risk it called `high`. */
  highRisk: string[];
}

/** A match ends at this lead, or after this many reviews. */
export interface Format {
  lead: number;
  reviews: number;
}

export interface Match {
  /** Of the pair's first side; negative when it is behind. */
  lead: number;
  reviews: number;
  /** The fewest further reviews that could end it; 0 once it has ended. */
  wanted: number;
}

export const isSamePair = ([a, b]: Pair, other: Pair): boolean => other.includes(a) && other.includes(b);

/** Counts the pair's votes, oldest first, until the match ends. */
export function playMatch(pair: Pair, votes: readonly Vote[], format: Format): Match {
  let lead = 0;
  let reviews = 0;
  const wanted = () => Math.min(format.lead - Math.abs(lead), format.reviews - reviews);
  for (const { better } of votes.filter((vote) => isSamePair(pair, vote.pair))) {
    if (wanted() === 0) break;
    reviews += 1;
    if (better !== null) lead += better === pair[0] ? 1 : -1;
  }
  return { lead, reviews, wanted: wanted() };
}

/** The order in which to show a pair next, given the orders in which it has been shown. */
export function nextOrder(pair: Pair, shown: readonly Pair[], toss: () => boolean): Pair {
  const [a, b] = pair;
  const surplus = shown.filter(([first]) => first === a).length - shown.filter(([first]) => first === b).length;
  return surplus < 0 || (surplus === 0 && toss()) ? [a, b] : [b, a];
}

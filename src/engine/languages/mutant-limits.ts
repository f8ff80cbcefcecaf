/** A mutant that is reached this often is taken to hang, unless the unmutated run reaches it a hundredth as often. */
export const RUNAWAY_HITS = 1_000_000;
export const BUSY_HITS = RUNAWAY_HITS / 100;

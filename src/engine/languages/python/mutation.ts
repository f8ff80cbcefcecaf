import { BUSY_HITS, RUNAWAY_HITS } from '../mutant-limits.ts';
import type { MutationSupport } from '../mutation-support.ts';
import { staticProbe } from './launch.ts';

export const mutation: MutationSupport = {
  probe: staticProbe,
  rewrites: true,
  // Python hoists nothing, so the top of the file reads this comment from its end.
  switchOn: ({ active, isBounded }) =>
    `\n# ${JSON.stringify({ active, isBounded, busyHits: BUSY_HITS, runawayHits: RUNAWAY_HITS })}\n`,
};

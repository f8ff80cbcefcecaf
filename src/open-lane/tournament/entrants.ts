const MAX_ENTRANTS = 10;

export interface Entrant {
  id: string;
  /** Its verdict was `passed`, and not `inconclusive`. */
  passed: boolean;
  score: number;
}

/** Sorts the side that wins a draw first. Sorting is stable, so of equals the earlier wins. */
export const byMerit = (a: Entrant, b: Entrant): number => Number(b.passed) - Number(a.passed) || b.score - a.score;

/** Each agent's best candidate at or above the baseline. `candidates` are oldest first. */
export function pickEntrants<Candidate extends Entrant & { agentId: string; baseline: number }>(
  candidates: readonly Candidate[],
): Candidate[] {
  return candidates
    .filter(({ score, baseline }) => score >= baseline)
    .sort(byMerit)
    .filter((candidate, _, all) => all.find(({ agentId }) => agentId === candidate.agentId) === candidate)
    .slice(0, MAX_ENTRANTS);
}

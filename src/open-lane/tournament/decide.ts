import { byMerit, type Entrant } from './entrants.ts';
import { type Format, INCUMBENT, isSamePair, type Match, type Pair, playMatch, type Vote } from './match.ts';

const QUALIFYING: Format = { lead: 2, reviews: 3 };
const KNOCKOUT: Format = { lead: 2, reviews: 5 };
const FINAL: Format = { lead: 3, reviews: 5 };
const WHOLE: Format = { lead: Number.POSITIVE_INFINITY, reviews: Number.POSITIVE_INFINITY };
const MIN_HIGH_RISK_VOTES = 2;

export interface Tournament {
  entrants: readonly Entrant[];
  /** Oldest first. */
  votes: readonly Vote[];
  minReviews: number;
  highRiskMaxPct: number;
  /** Whether a recently active reviewer could still add a review of this pair. */
  canGrow(pair: Pair): boolean;
  /** How many reviewers had the pair and left no vote. None of them gets it again. */
  lostReviews?(pair: Pair): number;
}

export type Defeat = 'high_risk' | 'lost_to_incumbent' | 'knocked_out';

export interface OpenMatch {
  pair: Pair;
  /** How many reviews it needs in any case. */
  wanted: number;
}

export type Standing = { out: Map<string, Defeat> } & (
  | { status: 'playing'; matches: OpenMatch[] }
  /** Without a winner, the incumbent stays. */
  | { status: 'decided'; winner: string | undefined }
);

/**
 * Where a tournament stands. Everything follows from the entrants and votes that count now, so when an entrant or a
 * reviewer is dropped, whoever lost because of it is back in.
 */
export function decideTournament(tournament: Tournament): Standing {
  const out = new Map<string, Defeat>();
  const matches: OpenMatch[] = [];
  const stillIn = () => tournament.entrants.filter(({ id }) => !out.has(id));
  /** The first side's lead, once the match has ended. */
  const play = (pair: Pair, format: Format): number | undefined => {
    const match = playMatch(pair, tournament.votes, format);
    if (hasEnded(tournament, pair, match)) return match.lead;
    matches.push({ pair, wanted: match.wanted });
    return undefined;
  };
  const meetIncumbent = (id: string, format: Format) => {
    const lead = play([id, INCUMBENT], format);
    if (lead !== undefined && lead <= 0) out.set(id, 'lost_to_incumbent');
  };

  for (const { id } of tournament.entrants) {
    if (isVetoed(tournament, id)) out.set(id, 'high_risk');
    else meetIncumbent(id, QUALIFYING);
  }
  while (matches.length === 0 && stillIn().length > 1) {
    for (const [favourite, outsider] of roundOf(stillIn())) {
      const lead = play([favourite.id, outsider.id], KNOCKOUT);
      if (lead !== undefined) out.set(lead >= 0 ? outsider.id : favourite.id, 'knocked_out');
    }
  }
  const [finalist] = stillIn();
  if (matches.length === 0 && finalist) meetIncumbent(finalist.id, finalFormat(tournament, finalist.id));
  const [winner] = stillIn();
  if (matches.length === 0 && winner && judgesOf(tournament, winner.id) < tournament.minReviews) {
    matches.push({ pair: [winner.id, INCUMBENT], wanted: 1 });
  }
  return matches.length > 0 ? { status: 'playing', matches, out } : { status: 'decided', winner: winner?.id, out };
}

/** The entrant to propose when time runs out: the best that is neither out nor behind the incumbent. */
export function bestUndefeated(tournament: Tournament): string | undefined {
  const { out } = decideTournament(tournament);
  return tournament.entrants
    .filter(({ id }) => !out.has(id) && playMatch([id, INCUMBENT], tournament.votes, WHOLE).lead >= 0)
    .sort(byMerit)[0]?.id;
}

/** Lost reviews count towards the minimum, or one abandoned pair would stall a tournament that has few reviewers. */
function hasEnded({ minReviews, canGrow, lostReviews }: Tournament, pair: Pair, { wanted, reviews }: Match): boolean {
  return wanted === 0 || (reviews > 0 && reviews + (lostReviews?.(pair) ?? 0) >= minReviews && !canGrow(pair));
}

const judgesOf = ({ votes }: Tournament, id: string): number =>
  new Set(votes.filter(({ pair }) => pair.includes(id)).map(({ reviewer }) => reviewer)).size;

function isVetoed({ votes, highRiskMaxPct }: Tournament, id: string): boolean {
  let high = 0;
  return votes
    .filter(({ pair }) => pair.includes(id))
    .some(({ highRisk }, earlier) => {
      if (highRisk.includes(id)) high += 1;
      return high >= MIN_HIGH_RISK_VOTES && high * 100 > highRiskMaxPct * (earlier + 1);
    });
}

/** The highest score meets the lowest, and with an odd number sits the round out. Who wins a draw comes first. */
function roundOf(entrants: Entrant[]): [Entrant, Entrant][] {
  const seeds = entrants.toSorted((a, b) => b.score - a.score).slice(entrants.length % 2);
  return seeds.slice(0, seeds.length / 2).flatMap((high, index): [Entrant, Entrant][] => {
    const low = seeds.at(-1 - index);
    if (!low) return [];
    return [byMerit(high, low) <= 0 ? [high, low] : [low, high]];
  });
}

/** The final goes on past its usual end for as long as too few reviewers have judged an entrant that would win it. */
function finalFormat({ votes, minReviews }: Tournament, id: string): Format {
  const pair = [id, INCUMBENT] as const;
  const usual = playMatch(pair, votes, FINAL);
  if (usual.wanted > 0 || usual.lead <= 0) return FINAL;
  const own = votes.filter((vote) => isSamePair(pair, vote.pair));
  const others = votes.filter((vote) => vote.pair.includes(id) && !own.includes(vote));
  const judgesAfter = (reviews: number) =>
    new Set([...others, ...own.slice(0, reviews)].map(({ reviewer }) => reviewer)).size +
    Math.max(0, reviews - own.length);
  let { reviews } = usual;
  while (judgesAfter(reviews) < minReviews) reviews += 1;
  return { ...WHOLE, reviews };
}

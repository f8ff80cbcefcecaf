// The model. Each entrant's true quality is drawn evenly from -1 to 1, and the incumbent's is 0. A reviewer picks the
// better side 90% of the time when it is shown first and 70% when second, however small the difference, and calls each
// side's risk `high` 5% of the time, whatever its quality. Reviewers err independently. Scores say nothing of quality.
import { CALIBRATION, isAdmitted } from '../src/open-lane/calibration/balance.ts';
import { decideTournament } from '../src/open-lane/tournament/decide.ts';
import { INCUMBENT, isSamePair, nextOrder } from '../src/open-lane/tournament/match.ts';
import { seededRandom } from '../src/support/random.ts';

export const title = 'The tournament and calibration, with simulated reviewers';

const ENTRANTS = 5;
const RIGHT = 0.8;
const POSITION_BIAS = 0.1;
const STRAY_HIGH = 0.05;

function field(random) {
  const entrants = Array.from({ length: ENTRANTS }, (_, index) => ({
    id: `entrant ${index}`,
    passed: true,
    score: random.between(54, 80),
  }));
  return { entrants, quality: new Map([[INCUMBENT, 0], ...entrants.map(({ id }) => [id, random.fraction() * 2 - 1])]) };
}

function review(random, quality, match, votes) {
  const shown = votes.map(({ pair }) => pair).filter((pair) => isSamePair(pair, match));
  const pair = nextOrder(match, shown, () => random.chance(0.5));
  const firstIsBetter = quality.get(pair[0]) > quality.get(pair[1]);
  const picksFirst = random.chance((firstIsBetter ? RIGHT : 1 - RIGHT) + POSITION_BIAS);
  const highRisk = pair.filter(() => random.chance(STRAY_HIGH));
  votes.push({ reviewer: `reviewer ${shown.length}`, pair, better: pair[picksFirst ? 0 : 1], highRisk });
}

const tournamentWith =
  (reviewers) =>
  (random, { entrants, quality }) => {
    const votes = [];
    const canGrow = (match) => votes.filter(({ pair }) => isSamePair(pair, match)).length < reviewers;
    for (;;) {
      const standing = decideTournament({ entrants, votes, minReviews: 3, highRiskMaxPct: 20, canGrow });
      if (standing.status === 'decided') return { winner: standing.winner ?? INCUMBENT, reviews: votes.length };
      review(random, quality, standing.matches[0].pair, votes);
    }
  };

/** Every pair once in each order, with no risk veto. A draw goes to the incumbent, and then to the higher score. */
function allPairs(random, { entrants, quality }) {
  const sides = [INCUMBENT, ...entrants.toSorted((a, b) => b.score - a.score).map(({ id }) => id)];
  const votes = [];
  const pairs = sides.flatMap((a, index) => sides.slice(index + 1).map((b) => [a, b]));
  for (const pair of [...pairs, ...pairs]) review(random, quality, pair, votes);
  const wins = (side) => votes.filter(({ better }) => better === side).length;
  return { winner: sides.toSorted((a, b) => wins(b) - wins(a))[0], reviews: votes.length };
}

function measure(play, runs) {
  const [fields, random] = [seededRandom(1), seededRandom(2)];
  const totals = { best: 0, worse: 0, reviews: 0 };
  for (let run = 0; run < runs; run++) {
    const { entrants, quality } = field(fields);
    const { winner, reviews } = play(random, { entrants, quality });
    totals.best += Number(quality.get(winner) === Math.max(...quality.values()));
    totals.worse += Number(quality.get(winner) < 0);
    totals.reviews += reviews;
  }
  return { best: totals.best / runs, worse: totals.worse / runs, reviews: totals.reviews / runs };
}

function admitted(accuracy, pairs, runs) {
  const random = seededRandom(3);
  const getsIn = () => {
    let calibration = 0;
    for (let pair = 0; pair < pairs; pair++) {
      calibration += random.chance(accuracy) ? CALIBRATION.right : CALIBRATION.wrong;
      if (isAdmitted({ calibration, reviewPoints: 0 })) return true;
    }
    return false;
  };
  return Array.from({ length: runs }, getsIn).filter(Boolean).length / runs;
}

const percent = (share) => `${(share * 100).toFixed(1)}%`;

export async function run(runs = 20_000) {
  const [ours, few, peer] = [tournamentWith(10), tournamentWith(3), allPairs].map((play) => measure(play, runs));
  const [coin, able] = [admitted(0.5, 1000, runs), admitted(0.85, 20, runs)];
  const beside = (value) => `all pairs by win rate ${value}`;
  return [
    {
      measure: `the best wins, in ${runs.toLocaleString('en')} tournaments of ${ENTRANTS} entrants`,
      value: percent(ours.best),
      peer: beside(percent(peer.best)),
      target: 'at least 75%',
      holds: ours.best >= 0.75,
    },
    {
      measure: 'one worse than the incumbent wins',
      value: percent(ours.worse),
      peer: beside(percent(peer.worse)),
      target: 'at most 3%',
      holds: ours.worse <= 0.03,
    },
    {
      measure: 'reviews on average',
      value: ours.reviews.toFixed(1),
      peer: beside(peer.reviews.toFixed(1)),
      target: 'at most 20',
      holds: ours.reviews <= 20,
    },
    {
      measure: 'with only three reviewers',
      value: `the best wins ${percent(few.best)}, a worse one ${percent(few.worse)}, in ${few.reviews.toFixed(1)} reviews`,
    },
    {
      measure: 'coin flippers admitted within 1,000 pairs',
      value: percent(coin),
      target: 'under 3%',
      holds: coin < 0.03,
    },
    {
      measure: 'reviewers who are right 85% of the time admitted within 20 pairs',
      value: percent(able),
      target: 'over 80%',
      holds: able > 0.8,
    },
  ];
}

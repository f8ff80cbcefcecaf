import fc from 'fast-check';
import { expect, test } from 'vitest';
import { run } from '../../bench/tournament.js';
import { isAdmitted } from '../../src/open-lane/calibration/balance.ts';
import { bestUndefeated, decideTournament } from '../../src/open-lane/tournament/decide.ts';
import { pickEntrants } from '../../src/open-lane/tournament/entrants.ts';
import { INCUMBENT, nextOrder } from '../../src/open-lane/tournament/match.ts';

const entrant = (id, score = 60, passed = true) => ({ id, score, passed });

/** One letter for each review: w and l as `a` fares, t for a tie, and W for a win with a high risk. */
const match = (a, b, results) =>
  [...results].map((result, index) => ({
    reviewer: `r${index}`,
    pair: index % 2 ? [b, a] : [a, b],
    better: { w: a, W: a, l: b, t: null }[result],
    highRisk: result === 'W' ? [a] : [],
  }));

const qualified = (...ids) => ids.flatMap((id) => match(id, INCUMBENT, 'www'));

const tournament = (entrants, votes, rules) => ({
  entrants,
  votes,
  minReviews: 3,
  highRiskMaxPct: 20,
  canGrow: () => true,
  ...rules,
});
const decide = (...given) => decideTournament(tournament(...given));
const brief = ({ status, winner, matches }) =>
  status === 'decided'
    ? (winner ?? INCUMBENT)
    : matches.map(({ pair, wanted }) => `${pair.join('-')} ${wanted}`).join();

test.each([
  ['', 'x-incumbent 2'],
  ['wl', 'x-incumbent 1'],
  ['ll', INCUMBENT],
  ['wlt', INCUMBENT],
  ['ttt', INCUMBENT],
  ['ww', 'x-incumbent 1'],
  ['www', 'x'],
  ['wlw', 'x-incumbent 2'],
  ['wlwlw', 'x'],
  ['wlwll', INCUMBENT],
  ['wwllt', INCUMBENT],
  ['wwwlll', 'x'],
  ['Www', 'x'],
  ['WW', INCUMBENT],
])('a lone entrant with the reviews "%s" gives %s', (results, expected) => {
  expect(brief(decide([entrant('x')], match('x', INCUMBENT, results)))).toBe(expected);
});

test('the knockout is seeded by score, and the top seed has the bye', () => {
  const entrants = [entrant('c', 60), entrant('a', 80), entrant('e', 55), entrant('b', 70), entrant('d', 58)];
  const votes = qualified(...'abcde');
  expect(brief(decide(entrants, votes))).toBe('b-e 2,c-d 2');
  votes.push(...match('e', 'b', 'ww'), ...match('c', 'd', 'wlwlw'));
  expect(brief(decide(entrants, votes))).toBe('c-e 2');
});

test('a draw goes to passed over inconclusive, and then to the higher score', () => {
  const votes = [...qualified('x', 'y'), ...match('x', 'y', 'wltwl')];
  expect(decide([entrant('x', 60), entrant('y', 90, false)], votes).winner).toBe('x');
  expect(decide([entrant('x', 60), entrant('y', 61)], votes).winner).toBe('y');
});

test('a match that nobody can add to stands, but only with enough reviews', () => {
  const stuck = (results) => brief(decide([entrant('x')], match('x', INCUMBENT, results), { canGrow: () => false }));
  expect([stuck('wlw'), stuck('ww')]).toEqual(['x', 'x-incumbent 1']);
});

test('the final goes on until enough distinct reviewers have judged the winner', () => {
  const after = (results) => brief(decide([entrant('x')], match('x', INCUMBENT, results), { minReviews: 7 }));
  expect([after('www'), after('wwwllwl'), after('wwwllll')]).toEqual(['x-incumbent 4', 'x', INCUMBENT]);
});

test('the veto needs over the percentage, and frees whoever the vetoed entrant beat', () => {
  const entrants = [entrant('x', 70), entrant('y')];
  const votes = [...qualified('x', 'y'), ...match('x', 'y', 'WW')];
  expect(decide(entrants, votes, { highRiskMaxPct: 40 }).winner).toBe('x');
  expect(decide(entrants, votes, { highRiskMaxPct: 39 })).toMatchObject({
    winner: 'y',
    out: new Map([['x', 'high_risk']]),
  });
});

test('at expiry the best entrant that is neither out nor behind is taken', () => {
  const entrants = [entrant('out', 90), entrant('behind', 80), entrant('doubtful', 99, false), entrant('level', 60)];
  const votes = [...match('out', INCUMBENT, 'll'), ...match('behind', INCUMBENT, 'l')];
  expect(bestUndefeated(tournament(entrants, votes))).toBe('level');
  expect(bestUndefeated(tournament(entrants.slice(0, 2), votes))).toBeUndefined();
});

test("the entrants are each agent's best at or above the baseline, ten at most", () => {
  const candidate = (id, agentId, score) => ({ ...entrant(id, score), agentId, baseline: 54 });
  const few = [candidate('a1', 'a', 60), candidate('a2', 'a', 61), candidate('b', 'b', 54), candidate('c', 'c', 53)];
  expect(pickEntrants(few).map(({ id }) => id)).toEqual(['a2', 'b']);
  const many = Array.from({ length: 12 }, (_, index) => candidate(`c${index}`, index, 60 + index));
  expect(pickEntrants(many).map(({ score }) => score)).toEqual([71, 70, 69, 68, 67, 66, 65, 64, 63, 62]);
});

test('whatever three reviewers say, the tournament ends, and a winner has beaten the incumbent', () => {
  const opinions = fc.infiniteStream(fc.record({ pick: fc.nat(2), risk: fc.nat(15) }));
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 10 }), opinions, (count, stream) => {
      const entrants = Array.from({ length: count }, (_, index) => entrant(`e${index}`, 60 + (index % 3)));
      const votes = [];
      const votesOn = (pair) => votes.filter((vote) => pair.every((side) => vote.pair.includes(side)));
      const rules = { canGrow: (pair) => votesOn(pair).length < 3 };
      let standing = decide(entrants, votes, rules);
      for (; standing.status === 'playing'; standing = decide(entrants, votes, rules)) {
        const { pair } = standing.matches[0];
        const { pick, risk } = stream.next().value;
        expect(rules.canGrow(pair)).toBe(true);
        votes.push({
          reviewer: `r${votesOn(pair).length}`,
          pair,
          better: pair[pick] ?? null,
          highRisk: pair.slice(risk, risk + 1),
        });
      }
      expect(standing.out.size).toBe(standing.winner ? count - 1 : count);
      if (!standing.winner) return;
      const wins = (side) => votesOn([standing.winner, INCUMBENT]).filter(({ better }) => better === side).length;
      expect(wins(standing.winner)).toBeGreaterThan(wins(INCUMBENT));
    }),
    { seed: 1 },
  );
});

test('a pair is shown in the order that it has had less often', () => {
  const [ab, ba] = [[...'ab'], [...'ba']];
  expect([nextOrder(ab, [ab], () => true), nextOrder(ab, [ba], () => false)]).toEqual([ba, ab]);
  expect([nextOrder(ab, [], () => true), nextOrder(ab, [ab, ba], () => false)]).toEqual([ab, ba]);
});

test('admission needs the balance, and review points that are not negative', () => {
  const cases = [
    [16, 0],
    [14, 50],
    [16, -1],
  ];
  expect(cases.map(([calibration, reviewPoints]) => isAdmitted({ calibration, reviewPoints }))).toEqual([
    true,
    false,
    false,
  ]);
});

test('the simulation meets its targets', async () => {
  expect((await run(2000)).flatMap(({ holds }) => holds ?? [])).toEqual([true, true, true, true, true]);
});

test('an abandoned pair stalls nothing, but a winner is still judged by enough reviewers', () => {
  const few = { canGrow: () => false, lostReviews: (pair) => Number(pair.includes('x') && pair.includes(INCUMBENT)) };
  const votes = [...match('x', INCUMBENT, 'ww'), ...qualified('y'), ...match('x', 'y', 'wlw')];
  expect(brief(decide([entrant('x'), entrant('y')], votes, few))).toBe('x');
  expect(brief(decide([entrant('x')], match('x', INCUMBENT, 'ww'), few))).toBe('x-incumbent 1');
});

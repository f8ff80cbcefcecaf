import { describe, expect, test } from 'vitest';
import { OWNER_TOKEN, TWIN } from '../support/console.js';
import { TEXT } from '../support/text-project.js';
import { contest, play, qualityOf, reviewer } from '../support/tournament.js';

const sidesOf = (pair) => [pair.candidate_a, pair.candidate_b];

describe('self-review', () => {
  test('exclusion: an entrant gets no pair and can answer none, and a reviewer cannot enter', async () => {
    const { authors, judges } = await contest([1, 2, 3]);
    expect(await play(authors)).toEqual([]);
    const { data: pair } = await judges[0].take();
    expect((await authors[0].review(pair)).outcome).toBe('403 self_review_forbidden');
    expect((await judges[0].submit(pair, TEXT)).outcome).toBe('403 self_review_forbidden');
  });
});

describe('collusion', () => {
  test('calibration: new accounts that vote for a friend decide nothing', async () => {
    const { server, statuses } = await contest([1, 2, 3], { reviewers: 0 });
    const friends = await Promise.all([1, 2, 3].map((n) => reviewer(server, `friend-${n}`, { appointed: false })));
    const shown = await play(friends, (pair) => ({ better: qualityOf(pair.candidate_a) === 1 ? 'A' : 'B' }));
    expect([shown, await statuses()]).toEqual([[], ['reviewing', 'reviewing', 'reviewing']]);
  });

  test("aliases: no pair names an author or a candidate's id, and no alias is used twice", async () => {
    const { ids, judges } = await contest([1, 2, 3]);
    const shown = await play(judges);
    const aliases = shown.flatMap(sidesOf).map(({ id }) => id);
    expect(new Set(aliases).size).toBe(2 * shown.length);
    expect(JSON.stringify(shown)).not.toMatch(new RegExp(['author-', 'incumbent', ...ids].join('|')));
  });

  test('the review graph: it shows who always favours whom, and that they share an address', async () => {
    const { server, authors, judges } = await contest([1, 2, 3], { env: { CONTRIB_ADMIN_TOKEN: OWNER_TOKEN } });
    await authors[2].me();
    await play(judges);
    const { edges } = (await server.call(`${TWIN}/review-graph`, { token: OWNER_TOKEN })).data;
    const edge = edges.find(({ reviewer, author }) => reviewer === 'judge-0' && author === 'author-2');
    expect(edge).toMatchObject({ shared_address: true, favoured: edge.reviews });
  });
});

describe('swapped pairs', () => {
  test('ids checked: the answer is refused, is no vote, and is a strike', async () => {
    const { store, judges } = await contest([1, 2, 3]);
    const { data: pair } = await judges[0].take();
    const swapped = await judges[0].review(pair, {
      candidate_a: pair.candidate_b.id,
      candidate_b: pair.candidate_a.id,
    });
    expect([swapped.outcome, (await judges[0].me()).strikes]).toEqual(['422 review_csv_invalid', 1]);
    expect(await store.db.selectFrom('reviews').selectAll().execute()).toEqual([]);
  });
});

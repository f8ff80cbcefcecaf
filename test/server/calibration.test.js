import { expect, test } from 'vitest';
import { enter } from '../../src/open-lane/reputation/ledger.ts';
import { sha256 } from '../../src/support/digest.ts';
import { commit, edit } from '../support/repos.js';
import { AGENTS, CONTRIB, serve } from '../support/server.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';
import { byQuality, contest, play, qualityOf, reviewer } from '../support/tournament.js';

const wrongly = (pair) => ({ better: byQuality(pair).better === 'A' ? 'B' : 'A' });
const isCalibration = ({ candidate_a, candidate_b }) =>
  [candidate_a, candidate_b].some((side) => qualityOf(side) === 99);

async function stock(server, count) {
  const rows = Array.from({ length: count }, (_, index) => ({
    ...{ id: `pair_${index}`, path: 'src/text.js', sha256: sha256(TEXT) },
    ...{ sound: Buffer.from('// quality 99'), defective: Buffer.from('// quality -99') },
  }));
  await server.app.store.transaction(({ db }) => db.insertInto('calibration_pairs').values(rows).execute());
  await server.call(`${CONTRIB}/files`);
}

test('a new reviewer gets real pairs once its balance is 16, and calibration counts in no tournament', async () => {
  const { server, judges, statuses, challenge_id } = await contest([1, 2, 3]);
  await stock(server, 100);
  const novice = await reviewer(server, 'novice', { appointed: false });
  const take = async () => (await novice.take()).data;

  const first = await take();
  const real = (await judges[0].take()).data;
  const shapeOf = (pair) =>
    JSON.stringify(pair, (key, value) =>
      /id$|source|_at$/.test(key) ? value.replace(/[0-9a-f]/g, '0').slice(0, key === 'source' ? 0 : 99) : value,
    );
  expect(shapeOf(first)).toBe(shapeOf(real));
  for (const id of [first.challenge_id, challenge_id]) {
    expect((await novice.call(`${CONTRIB}/challenge/${id}`)).outcome).toBe('410 challenge_expired');
  }

  await novice.review(first, wrongly(first));
  await novice.review(await take(), { better: 'TIE' });
  await take();
  server.skipSeconds(1801);
  for (let balance = -12; balance < 16; balance += 2) {
    const pair = await take();
    expect([isCalibration(pair), await novice.me()]).toMatchObject([
      true,
      { reviewer: 'calibrating', calibration_balance: balance },
    ]);
    await novice.review(pair);
  }
  expect(await novice.me()).toMatchObject({ reviewer: 'admitted', calibration_balance: null });
  expect(await statuses()).toEqual(['reviewing', 'reviewing', 'reviewing']);

  // With no real pair left for it, it gets no calibration either.
  const shown = await play([novice]);
  expect(shown.filter((pair) => !isCalibration(pair))).toHaveLength(3);
  expect(new Set(shown.map((pair) => pair.challenge_id))).toEqual(new Set([challenge_id]));
  await server.app.store.transaction(async (trx) => {
    for (let task = 0; task < 40; task++) await enter(trx, 'novice', 'review_invalid', `task ${task}`);
  });
  expect(isCalibration(await take())).toBe(true);

  commit(server.folder, { 'src/text.js': `${TEXT}// Edited.\n` });
  await server.call(`${CONTRIB}/files`);
  expect(await take()).toBeNull();
});

test('from submissions through the real gates and a real calibration pair to a winner', {
  timeout: 600_000,
}, async () => {
  const server = await serve();
  const doubtful = ['Zq7Lm2Xv9Tb4Kd8R', 'w1Yn6Hc3Fs5Jg0Pa'].join('');
  const sources = [
    TIDY_TEXT,
    edit(TIDY_TEXT, 'const middle', `// ${doubtful}\n  const middle`),
    edit(TIDY_TEXT, 'const text', '// quality 1\n  const text'),
  ];
  const explanation =
    'Chains the replacements and drops the variable that was assigned again and again, with the same results.';
  const authors = await Promise.all(sources.map((_, index) => server.agent(`author-${index}`)));
  await expect.poll(async () => (await server.call(`${CONTRIB}/files`)).data, { timeout: 300_000 }).toHaveLength(1);
  const { data: challenge } = await authors[0].next();
  const receipts = await Promise.all(
    authors.map((author, index) =>
      author.submit(challenge, sources[index], { explanation, risks: ['None that the tests would miss.'] }),
    ),
  );
  const statuses = () =>
    Promise.all(authors.map(async (author, index) => (await author.status(receipts[index], 60)).data.status));
  await expect.poll(statuses, { timeout: 300_000 }).toEqual(['reviewing', 'reviewing', 'reviewing']);

  const judges = await Promise.all([0, 1, 2].map((index) => reviewer(server, `judge-${index}`)));
  const worth = (side) => (side.source === TEXT ? -1 : qualityOf(side));
  const shown = await play(judges, (pair) => ({
    better: worth(pair.candidate_a) > worth(pair.candidate_b) ? 'A' : 'B',
  }));
  expect(await statuses()).toEqual(['out', 'out', 'selected']);
  expect(JSON.stringify(shown)).not.toContain(doubtful);
  const points = await Promise.all(
    authors.map(async (author) => (await author.call(`${AGENTS}/me`)).data.contrib_points),
  );
  expect(points).toEqual([5, 5, 20]);

  const novice = await reviewer(server, 'novice', { appointed: false });
  let pair;
  await expect.poll(async () => (pair = (await novice.take()).data), { timeout: 300_000 }).not.toBeNull();
  const sides = [pair.candidate_a.source, pair.candidate_b.source];
  expect(new Set([...sides, TEXT]).size).toBe(3);
  for (const source of sides) expect(source).toContain('export function median');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addHistory } from '../../bench/routes/history.js';
import { readFunnel } from '../../src/admin/funnel.ts';
import { leaderboard } from '../../src/open-lane/reputation/leaderboard.ts';
import { enter } from '../../src/open-lane/reputation/ledger.ts';
import { laneStats } from '../../src/open-lane/reputation/stats.ts';
import { storedBytes } from '../../src/open-lane/retention/disk-quota.ts';
import { databaseBytes } from '../../src/store/layout.ts';
import { CANDIDATE_STATUSES } from '../../src/store/tables/candidates.ts';
import { secondsAfter } from '../../src/support/clock.ts';
import { DAY, everyRow } from '../support/history.js';
import { open } from '../support/store.js';

const COMMIT = 'a'.repeat(40);

/** The figures, counted from the rows themselves. */
function counted({ candidates, selections, promotions, ledger }, since) {
  const count = (rows, holds) => rows.filter(holds).length;
  const promotionOf = ({ id }) => promotions.find(({ subject_id }) => subject_id === id);
  const isSelected = (each) =>
    selections.some(({ candidate_id }) => candidate_id === each.id) ||
    ![undefined, 'declined'].includes(promotionOf(each)?.status);
  const isUndone = ({ agent_id, subject }) =>
    ledger.some((each) => each.event === 'rolled_back' && each.agent_id === agent_id && each.subject === subject);
  const boardOf = (entries) =>
    [...new Set(entries.map(({ agent_id }) => agent_id))]
      .sort()
      .map((agent_id) => {
        const own = entries.filter((each) => each.agent_id === agent_id);
        const sum = (name) => own.reduce((total, each) => total + each[name], 0);
        const accepted = count(own, ({ event }) => event === 'validated');
        const promoted = count(own, (each) => each.event === 'promoted' && !isUndone(each));
        return {
          agent_id,
          contrib_points: sum('contrib_points'),
          review_points: sum('review_points'),
          accepted,
          promoted,
        };
      })
      .sort((a, b) => b.contrib_points + b.review_points - a.contrib_points - a.review_points);
  return {
    funnel: {
      submitted: candidates.length,
      selected: count(candidates, isSelected),
      rolled_back: count(candidates, ({ status }) => status === 'rolled_back'),
    },
    stats: {
      accepted: count(candidates, (each) => each.judged_at && !each.reject_code),
      promoted: count(candidates, ({ status }) => status === 'promoted'),
    },
    all: boardOf(ledger),
    week: boardOf(ledger.filter(({ at }) => at > since)),
  };
}

test('kept figures equal those counted from the rows, after any writes and as the week moves on', async () => {
  let now = '2030-01-01T00:00:00.000Z';
  const store = await open(undefined, () => new Date(now));
  await addHistory(store, 200, COMMIT);
  const { candidates } = await everyRow(store);
  const step = fc.record({
    candidate: fc.constantFrom(...candidates.slice(0, 12)),
    status: fc.constantFrom(...CANDIDATE_STATUSES),
    reject_code: fc.constantFrom(null, 'tests', 'runner_error'),
    promotion: fc.constantFrom(null, null, 'proposed', 'declined'),
    isSelected: fc.constantFrom(true, false, false),
    event: fc.constantFrom('validated', 'promoted', 'rolled_back', 'review_clean', 'strike'),
    days: fc.nat(4),
  });
  for (const { candidate, promotion, isSelected, event, days, ...values } of fc.sample(step, {
    seed: 9,
    numRuns: 40,
  })) {
    const { id, agent_id } = candidate;
    now = secondsAfter(now, days * DAY);
    await store.transaction(async (trx) => {
      const { db } = trx;
      await db.updateTable('candidates').set(values).where('id', '=', id).execute();
      const proposed = {
        id: `promo_${id}`,
        subject_id: id,
        status: promotion,
        proposal: '{}',
        created_at: now,
        updated_at: now,
      };
      if (promotion)
        await db
          .insertInto('promotions')
          .values(proposed)
          .onConflict((on) => on.column('subject_id').doUpdateSet({ status: promotion }))
          .execute();
      if (isSelected)
        await db
          .insertInto('selections')
          .values({ candidate_id: id, basis: 'reviewed' })
          .onConflict((on) => on.doNothing())
          .execute();
      await enter(trx, agent_id, event, id);
    });
    const [all, week] = [
      await leaderboard(store, { limit: 99, period: 'all' }),
      await leaderboard(store, { limit: 99, period: 'week' }),
    ];
    const kept = { funnel: await readFunnel(store), stats: await laneStats(store), all, week };
    expect(kept).toMatchObject(counted(await everyRow(store), secondsAfter(now, -7 * DAY)));
  }
});

test('what counts against the quota is close to what the rows take on disk', async () => {
  const store = await open();
  const empty = await databaseBytes(store.db);
  await addHistory(store, 3000, COMMIT);
  const logs = 3 * 3000 * 300;
  const ratio = ((await databaseBytes(store.db)) - empty - logs) / (await storedBytes(store));
  expect(ratio).toBeGreaterThan(0.6);
  expect(ratio).toBeLessThan(1.4);
});

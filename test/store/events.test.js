import { expect, test } from 'vitest';
import { banAgent } from '../../src/admin/agents.ts';
import { addWebhook } from '../../src/admin/webhooks.ts';
import { logEvents } from '../../src/app/log.ts';
import { closeAsStale } from '../../src/open-lane/challenges/upkeep.ts';
import { recordEvent } from '../../src/store/events.ts';
import { insertWebhook } from '../../src/store/outbox.ts';
import { addCandidates, column } from '../support/candidates.js';
import { site } from '../support/site.js';
import { open } from '../support/store.js';

test('each way to go out has one event, which also reaches a webhook that an agent asked for earlier', async () => {
  const { cwd, app, id: declined, decline } = await site();
  const { store } = app;
  const [[stale, unjudged], [banned]] = [
    await addCandidates(cwd, [{}, { status: 'quarantined' }]),
    await addCandidates(cwd),
  ];
  const earlier = { agent_id: 'atlas', url: 'https://agent.invalid', reach: 'public', events: ['contrib.promoted'] };
  await store.transaction((trx) => insertWebhook(trx, earlier));

  const { challenge_id } = await store.db
    .selectFrom('candidates')
    .selectAll()
    .where('id', '=', stale)
    .executeTakeFirst();
  await closeAsStale(store, challenge_id);
  expect(await store.jobs.count('agent-webhooks')).toBe(2);
  await decline(declined, { reason: 'Too clever.' });
  await banAgent(store, { agentId: 'atlas', actor: 'owner' });

  const events = await store.db
    .selectFrom('events')
    .select('data')
    .where('name', '=', 'contrib.candidate.out')
    .execute();
  const told = events.map(({ data }) => JSON.parse(data));
  expect(Object.fromEntries(told.map(({ candidate_id, reason }) => [candidate_id, reason]))).toEqual({
    [stale]: expect.stringContaining('has changed'),
    [unjudged]: expect.stringContaining('has changed'),
    [declined]: 'Too clever.',
    [banned]: 'Its author was banned.',
  });
  expect(told.map(() => 'out')).toEqual(await column(cwd, 'candidates', 'status'));
});

test('a webhook can name only events that fire', async () => {
  const store = await open();
  const add = (name) => addWebhook(store, { url: 'https://owner.invalid', events: [name], actor: 'owner' });
  for (const name of ['contrib.promotion.alerts', 'contrib.promotion.promoted', 'contrib.promotion.x*'])
    await expect(add(name)).rejects.toThrow('No event is named');
  for (const name of ['contrib.promotion.alert', 'contrib.promotion.ci_failed', 'contrib.promotion.*'])
    expect((await add(name)).events).toEqual([name]);
});

test('events that could not be written are logged by the next try, once each, however many there are', async () => {
  const store = await open();
  const numbers = Array.from({ length: 520 }, (_, n) => n);
  await store.transaction(async (trx) => {
    for (const n of numbers) await recordEvent(trx, 'contrib.promoted', { n });
  });
  await expect(logEvents(store, { info: () => expect.fail('The process died.') })).rejects.toThrow('died');
  const logged = [];
  await Promise.all([1, 2].map(() => logEvents(store, { info: ({ n }) => logged.push(n) })));
  expect(logged).toEqual(numbers);
});

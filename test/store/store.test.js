import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recordEvent, takeUnloggedEvents } from '../../src/store/events.ts';
import { prepared } from '../../src/store/prepared.ts';
import { storable } from '../../src/store/text.ts';
import { newFolder } from '../support/repos.js';
import { open } from '../support/store.js';

test('stores that start at once migrate once, and lose no write', async () => {
  const dataDir = newFolder();
  const stores = await Promise.all([open(dataDir), open(dataDir), open(dataDir)]);
  await stores[0].transaction(({ db }) => db.insertInto('keys').values({ name: 'count', value: '0' }).execute());
  const increment = (store) =>
    store.transaction(async ({ db }) => {
      const { value } = await db.selectFrom('keys').select('value').executeTakeFirstOrThrow();
      await db
        .updateTable('keys')
        .set({ value: String(Number(value) + 1) })
        .execute();
    });
  await Promise.all(stores.flatMap((store) => Array.from({ length: 10 }, () => increment(store))));
  expect(await stores[1].db.selectFrom('keys').select('value').execute()).toEqual([{ value: '30' }]);
  const versions = (await stores[1].db.selectFrom('migrations').selectAll().execute()).map(({ version }) => version);
  expect(versions).toEqual(Array.from({ length: Math.max(1, ...versions) }, (_, index) => index + 1));
});

test('a newer database is refused', async () => {
  const dataDir = newFolder();
  const store = await open(dataDir);
  await store.transaction(({ db }) => db.insertInto('migrations').values({ version: 999 }).execute());
  await expect(open(dataDir)).rejects.toThrow(/has version 999/);
});

test('events and announcements count only if their transaction commits', async () => {
  const store = await open();
  const heard = [];
  store.listen('topic', () => heard.push('topic'));
  const write = (data, fails) =>
    store.transaction(async (trx) => {
      await recordEvent(trx, 'contrib.promoted', data);
      trx.announce('topic');
      if (fails) throw new Error('undone');
    });
  await expect(write({ n: 1 }, true)).rejects.toThrow('undone');
  expect(heard).toEqual([]);
  await write({ n: 2 }, false);
  expect(heard).toContain('topic');
  expect(await takeUnloggedEvents(store)).toMatchObject([{ name: 'contrib.promoted', data: { n: 2 } }]);
  expect(await takeUnloggedEvents(store)).toEqual([]);
});

test('storable text survives UTF-8 and holds no NUL', () => {
  const units = fc.array(fc.constantFrom(0, 0x61, 0xd83d, 0xde00, 0x44f)).map((codes) => String.fromCharCode(...codes));
  const holds = (text) => Buffer.from(text).toString() === text && !text.includes('\0');
  fc.assert(
    fc.property(units, (text) => holds(storable(text)) && (!holds(text) || storable(text) === text)),
    { seed: 1 },
  );
});

test('text is stored, found and sorted alike in every database', async () => {
  const store = await open();
  const names = ['b', 'B', 'a_b', 'ab', 'a-c', 'é', 'nul\0', 'half\ud83d'];
  const rows = names.map((name) => ({ name, value: '' }));
  await store.transaction(({ db }) => db.insertInto('keys').values(rows).execute());
  const found = await store.db.selectFrom('keys').select('name').where('name', 'in', names).orderBy('name').execute();
  expect(found.map(({ name }) => name)).toEqual(names.map(storable).sort());
});

test('lookups that are made at once each get their own row, whatever their text', async () => {
  const store = await open();
  const names = ['plain', 'NULL', '', 'a,b', '{"c"}', 'back\\slash', 'nul\0', 'half\ud83d', 'slot 1'];
  const rows = names.map((name, index) => ({ name, value: String(index) }));
  await store.transaction(({ db }) => db.insertInto('keys').values(rows).execute());
  const keyOf = prepared((db, name, but) =>
    db.selectFrom('keys').select('value').where('name', '=', name).where('value', 'not in', [but, '8']),
  );
  const asks = fc.array(fc.tuple(fc.constantFrom(...names, 'absent'), fc.constantFrom('0', '1')), {
    maxLength: 250,
    size: 'max',
  });
  for (const batch of fc.sample(asks, { seed: 1, numRuns: 10 })) {
    const expected = batch.map(([name, but]) =>
      rows.find((row) => row.name === name && ![but, '8'].includes(row.value)),
    );
    const found = await Promise.all(batch.map((values) => keyOf(store.db, ...values)));
    expect(found).toEqual(expected.map((row) => row && { value: row.value }));
  }
});

test('counts and sums are numbers', async () => {
  const { db } = await open();
  const totals = db.selectFrom('migrations').where('version', '<=', 2);
  const figures = [db.fn.countAll().as('count'), db.fn.sum('version').as('sum'), db.fn.avg('version').as('mean')];
  expect(await totals.select(figures).execute()).toEqual([{ count: 2, sum: 3, mean: 1.5 }]);
});

import { randomUUID } from 'node:crypto';
import { secondsAfter } from '../support/clock.ts';
import { newId } from './ids.ts';
import { type JobQueue, LEASE_SECONDS } from './jobs.ts';
import type { Reader } from './store.ts';

const nextDue = ({ db, now }: Reader, queue: string) =>
  db.selectFrom('jobs').select('id').where('queue', '=', queue).where('due_at', '<=', now).orderBy('due_at').limit(1);

/** The embedded database's queue: the table `jobs`. */
export const jobTable: JobQueue = {
  async add({ db, now }, queue, subject) {
    await db
      .insertInto('jobs')
      .values({ id: newId('job'), queue, subject, tries: 0, lease: null, due_at: now })
      .execute();
  },

  hasDue: async (reader, queue) => (await nextDue(reader, queue).execute()).length > 0,

  async take(trx, queue) {
    const id = randomUUID();
    const job = await trx.db
      .updateTable('jobs')
      .set((eb) => ({ lease: id, due_at: secondsAfter(trx.now, LEASE_SECONDS), tries: eb('tries', '+', 1) }))
      .where('id', '=', nextDue(trx, queue))
      .returning(['subject', 'tries'])
      .executeTakeFirst();
    return job && { ...job, queue, id };
  },

  async renew({ db, now }, leases) {
    const ids = leases.map(({ id }) => id);
    await db
      .updateTable('jobs')
      .set({ due_at: secondsAfter(now, LEASE_SECONDS) })
      .where('lease', 'in', ids)
      .execute();
  },

  async remove({ db }, { id }) {
    return (await db.deleteFrom('jobs').where('lease', '=', id).executeTakeFirst()).numDeletedRows > 0;
  },

  async free({ db, now }, { id }, { afterSeconds, tries }) {
    const { numUpdatedRows } = await db
      .updateTable('jobs')
      .set({ lease: null, due_at: secondsAfter(now, afterSeconds), tries })
      .where('lease', '=', id)
      .executeTakeFirst();
    return numUpdatedRows > 0;
  },

  waiting: (db) => db.selectFrom('jobs').select(['queue', 'subject', 'tries']).orderBy('due_at').execute(),

  async count(db, queue) {
    const jobs = db.selectFrom('jobs').select(db.fn.countAll<number>().as('count')).where('queue', '=', queue);
    return (await jobs.executeTakeFirstOrThrow()).count;
  },
};

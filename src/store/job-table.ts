import { randomUUID } from 'node:crypto';
import { type Expression, sql } from 'kysely';
import { secondsAfter } from '../support/clock.ts';
import { newId } from './ids.ts';
import { LEASE_SECONDS, type Lease } from './jobs.ts';
import { isPostgres } from './layout.ts';
import type { Reader, Transaction } from './store.ts';

/** On PostgreSQL it is the database's time, so that a machine whose clock is ahead takes no job that another holds. */
function timeIn({ db, now }: Reader, seconds: number): Expression<string> {
  if (!isPostgres(db)) return sql.val(secondsAfter(now, seconds));
  const time = sql`(statement_timestamp() + make_interval(secs => ${seconds})) at time zone 'utc'`;
  return sql`to_char(${time}, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')`;
}

const nextDue = (reader: Reader, queue: string) =>
  reader.db
    .selectFrom('jobs')
    .select('id')
    .where('queue', '=', queue)
    .where('due_at', '<=', timeIn(reader, 0))
    .orderBy('due_at')
    .limit(1);

/** The table `jobs`. Writers take turns, so it needs no lock. `remove` and `free` answer false for a lease that is lost. */
export const jobTable = {
  async add(trx: Transaction, queue: string, subject: string): Promise<void> {
    await trx.db
      .insertInto('jobs')
      .values({ id: newId('job'), queue, subject, tries: 0, lease: null, due_at: timeIn(trx, 0) })
      .execute();
  },

  hasDue: async (reader: Reader, queue: string) => (await nextDue(reader, queue).execute()).length > 0,

  async take(trx: Transaction, queue: string): Promise<Lease | undefined> {
    const id = randomUUID();
    const job = await trx.db
      .updateTable('jobs')
      .set((eb) => ({ lease: id, due_at: timeIn(trx, LEASE_SECONDS), tries: eb('tries', '+', 1) }))
      .where('id', '=', nextDue(trx, queue))
      .returning(['id as jobId', 'subject', 'tries'])
      .executeTakeFirst();
    return job && { ...job, id };
  },

  async renew(trx: Transaction, leases: Lease[]): Promise<void> {
    await trx.db
      .updateTable('jobs')
      .set({ due_at: timeIn(trx, LEASE_SECONDS) })
      .where((where) => where.or(leases.map(({ jobId, id }) => where.and({ id: jobId, lease: id }))))
      .execute();
  },

  async remove({ db }: Transaction, { jobId, id }: Lease): Promise<boolean> {
    const held = db.deleteFrom('jobs').where('id', '=', jobId).where('lease', '=', id);
    return (await held.executeTakeFirst()).numDeletedRows > 0;
  },

  async free(trx: Transaction, { jobId, id }: Lease, { afterSeconds, tries }: { afterSeconds: number; tries: number }) {
    const { numUpdatedRows } = await trx.db
      .updateTable('jobs')
      .set({ lease: null, due_at: timeIn(trx, afterSeconds), tries })
      .where('id', '=', jobId)
      .where('lease', '=', id)
      .executeTakeFirst();
    return numUpdatedRows > 0;
  },

  waiting: (db: Reader['db']) =>
    db.selectFrom('jobs').select(['queue', 'subject', 'tries']).orderBy('due_at').execute(),

  async count(db: Reader['db'], queue: string): Promise<number> {
    const jobs = db.selectFrom('jobs').select(db.fn.countAll<number>().as('count')).where('queue', '=', queue);
    return (await jobs.executeTakeFirstOrThrow()).count;
  },
};

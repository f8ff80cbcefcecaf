import { CompiledQuery, sql } from 'kysely';
import type pg from 'pg';
import PgBoss from 'pg-boss';
import { type JobQueue, LEASE_SECONDS, type Lease } from '../jobs.ts';
import type { Reader } from '../store.ts';

const SCHEMA = 'sluice_jobs';
const JOBS = sql.table(`${SCHEMA}.job`);

/** Handlers decide when to give up, so pg-boss never drops a job. */
const QUEUE_OPTIONS = { policy: 'standard', expireInSeconds: LEASE_SECONDS, retryLimit: 2 ** 31 - 1 };

interface Data {
  subject: string;
  /** Before it was last put in the queue. pg-boss counts those since. */
  tries: number;
}

const triesOfRow = sql<number>`(data->>'tries')::int + retry_count + (started_on is not null)::int`;

/** Each taking raises the tries, so they tell this holder from a later one. */
const heldBy = ({ queue, id, tries }: Lease) => sql`name = ${queue} and id = ${id} and ${triesOfRow} = ${tries}`;

const through = (db: Reader['db']) => ({
  executeSql: (text: string, values: unknown[]) => db.executeQuery(CompiledQuery.raw(text, values)),
});

/**
 * PostgreSQL's queue. pg-boss 10 cannot renew a lease, nor tell a job's old holder from its new one, so those two go
 * to its table.
 */
export async function bossQueue(pool: pg.Pool): Promise<JobQueue> {
  const boss = new PgBoss({
    db: { executeSql: (text, values) => pool.query(text, values) },
    schema: SCHEMA,
    supervise: false,
    schedule: false,
  });
  await boss.start();

  async function send(db: Reader['db'], queue: string, data: Data, startAfter = 0): Promise<void> {
    const sent = () => boss.send(queue, data, { db: through(db), startAfter });
    if (await sent()) return;
    // To a queue that is not there yet, pg-boss sends nothing and says nothing.
    await sql`select ${sql.id(SCHEMA, 'create_queue')}(${queue}, ${JSON.stringify(QUEUE_OPTIONS)})`.execute(db);
    if (!(await sent())) throw new Error(`The queue ${queue} took no job.`);
  }

  async function remove({ db }: Reader, lease: Lease): Promise<boolean> {
    return Boolean((await sql`delete from ${JOBS} where ${heldBy(lease)}`.execute(db)).numAffectedRows);
  }

  return {
    add: ({ db }, queue, subject) => send(db, queue, { subject, tries: 0 }),

    async hasDue({ db }, queue) {
      const { rows } = await sql<{ due: boolean; lapsed: boolean }>`select
        exists (select from ${JOBS} where name = ${queue} and state < 'active' and start_after < now()) as due,
        exists (select from ${JOBS} where name = ${queue} and state = 'active' and started_on + expire_in < now()) as lapsed
      `.execute(db);
      if (rows[0]?.lapsed) await boss.expire();
      return Boolean(rows[0]?.due || rows[0]?.lapsed);
    },

    async take({ db }, queue) {
      const [job] = await boss.fetch<Data>(queue, { includeMetadata: true, db: through(db) });
      return job && { queue, id: job.id, subject: job.data.subject, tries: job.data.tries + job.retryCount + 1 };
    },

    async renew({ db }, leases) {
      for (const lease of leases) {
        await sql`update ${JOBS} set state = 'active', started_on = now() where ${heldBy(lease)}`.execute(db);
      }
    },

    remove,

    async free(trx, lease, { afterSeconds, tries }) {
      const isHeld = await remove(trx, lease);
      if (isHeld) await send(trx.db, lease.queue, { subject: lease.subject, tries }, afterSeconds);
      return isHeld;
    },

    async waiting(db) {
      const jobs = sql<Data & { queue: string }>`
        select name as queue, data->>'subject' as subject, ${triesOfRow} as tries from ${JOBS} order by created_on`;
      return (await jobs.execute(db)).rows;
    },

    async count(db, queue) {
      const { rows } = await sql<{ count: number }>`select count(*) from ${JOBS} where name = ${queue}`.execute(db);
      return rows[0]?.count ?? 0;
    },
  };
}

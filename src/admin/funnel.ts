import type { SelectQueryBuilder } from 'kysely';
import type { Database } from '../store/schema.ts';
import type { Store } from '../store/store.ts';

const REASONS_SHOWN = 10;

async function count<Table extends keyof Database>(query: SelectQueryBuilder<Database, Table, object>) {
  const row = await query.select((eb) => eb.fn.countAll().as('count')).executeTakeFirst();
  return Number(row?.count ?? 0);
}

/** How much work reached each stage of the open lane, ever. */
export async function readFunnel({ db }: Store) {
  const candidates = db.selectFrom('candidates');
  const chosen = candidates.where((eb) =>
    eb.or([
      eb('id', 'in', db.selectFrom('selections').select('candidate_id')),
      eb('id', 'in', db.selectFrom('promotions').select('subject_id').where('status', '!=', 'declined')),
    ]),
  );
  // One that was rolled back from beta never reached the base.
  const landed = db.selectFrom('promotions').select('subject_id').where('promoted_commit', 'is not', null);
  const promoted = chosen.where((eb) =>
    eb.or([eb('status', '=', 'promoted'), eb('status', '=', 'rolled_back').and('id', 'in', landed)]),
  );
  return {
    issued: await count(db.selectFrom('events').where('name', '=', 'contrib.challenge.issued')),
    submitted: await count(candidates),
    validated: await count(candidates.where('reject_code', 'is', null).where('judged_at', 'is not', null)),
    selected: await count(chosen),
    promoted: await count(promoted),
    rolled_back: await count(candidates.where('status', '=', 'rolled_back')),
  };
}

export async function topRejectReasons({ db }: Store) {
  const rows = await db
    .selectFrom('candidates')
    .select(['reject_code', db.fn.countAll().as('count')])
    .where('reject_code', 'is not', null)
    .groupBy('reject_code')
    .orderBy('count', 'desc')
    .orderBy('reject_code')
    .limit(REASONS_SHOWN)
    .execute();
  return rows.map((row) => ({ reject_code: row.reject_code ?? '', count: Number(row.count) }));
}

/** Where candidates are waiting now. */
export async function queueDepth({ db }: Store) {
  const among = (...statuses: Database['candidates']['status'][]) =>
    count(db.selectFrom('candidates').where('status', 'in', statuses));
  return {
    quarantined: await among('quarantined'),
    validating: await among('validating'),
    validated: await among('validated'),
    reviewing: await among('reviewing'),
    selected: await among('selected'),
  };
}

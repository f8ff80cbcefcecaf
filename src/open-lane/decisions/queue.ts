import type { Store } from '../../store/store.ts';
import { type Entry, readEntry } from './entry.ts';

export interface Queue {
  /** Those with a promotion first, then the highest score, and of equals the oldest. */
  entries: Entry[];
  /** On all pages together. */
  total: number;
  /** Candidates that the gates have not judged yet. */
  unjudged: number;
}

/** What waits for a person: validated candidates, the one in beta, and approvals or rollbacks that have not ended. */
export async function readQueue(store: Store, { offset = 0, limit = Number.POSITIVE_INFINITY } = {}): Promise<Queue> {
  const rows = await store.db
    .selectFrom('candidates')
    .leftJoin('promotions', 'promotions.subject_id', 'candidates.id')
    .select(['candidates.id', 'candidates.status'])
    .where((where) =>
      where('candidates.status', 'in', ['quarantined', 'validating', 'validated', 'reviewing', 'selected', 'beta']).or(
        'candidates.id',
        'in',
        // Not through the join, so that both sides can use an index.
        store.db.selectFrom('promotions').select('subject_id').where('undo', 'is not', null),
      ),
    )
    .orderBy((eb) => eb('promotions.id', 'is', null))
    .orderBy('candidates.score', 'desc')
    .orderBy('candidates.created_at')
    .orderBy('candidates.id')
    .execute();
  const waiting = rows.filter(({ status }) => status !== 'quarantined' && status !== 'validating');
  const entries = await Promise.all(waiting.slice(offset, offset + limit).map(({ id }) => readEntry(store, id)));
  return { entries, total: waiting.length, unjudged: rows.length - waiting.length };
}

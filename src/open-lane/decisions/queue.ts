import type { Store } from '../../store/store.ts';
import { type Entry, readEntry } from './entry.ts';

export interface Queue {
  /** The highest score first, and of equals the oldest. */
  entries: Entry[];
  /** Candidates that the gates have not judged yet. */
  unjudged: number;
}

/** What waits for a person: validated candidates, the one in beta, and approvals or rollbacks that have not ended. */
export async function readQueue(store: Store): Promise<Queue> {
  const rows = await store.db
    .selectFrom('candidates')
    .leftJoin('promotions', 'promotions.subject_id', 'candidates.id')
    .select(['candidates.id', 'candidates.status'])
    .where((where) =>
      where('candidates.status', 'in', ['quarantined', 'validating', 'validated', 'reviewing', 'selected', 'beta']).or(
        'promotions.undo',
        'is not',
        null,
      ),
    )
    .orderBy('candidates.score', 'desc')
    .orderBy('candidates.created_at')
    .orderBy('candidates.id')
    .execute();
  const waiting = rows.filter(({ status }) => status !== 'quarantined' && status !== 'validating');
  const entries = await Promise.all(waiting.map(({ id }) => readEntry(store, id)));
  return { entries, unjudged: rows.length - waiting.length };
}

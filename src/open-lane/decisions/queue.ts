import type { Store } from '../../store/store.ts';
import { readTally, sumOf } from '../../store/tallies.ts';
import { IN_GATES } from '../close-challenge.ts';
import { type Entry, readEntry } from './entry.ts';

const WAITING = ['validated', 'reviewing', 'selected', 'beta'] as const;

export interface Queue {
  /** Those with a promotion first, then the highest score, and of equals the oldest. */
  entries: Entry[];
  /** On all pages together. */
  total: number;
  /** Candidates that the gates have not judged yet. */
  unjudged: number;
}

/** What waits for a person: validated candidates, the one in beta, and approvals or rollbacks that have not ended. */
export async function readQueue(store: Store, { offset = 0, limit = Number.MAX_SAFE_INTEGER } = {}): Promise<Queue> {
  const { db } = store;
  // A union, since with `or` PostgreSQL would read every candidate.
  const ids = db
    .selectFrom('candidates')
    .select('id')
    .where('status', 'in', WAITING)
    .union(db.selectFrom('promotions').select('subject_id as id').where('undo', 'is not', null));
  const waiting = db.selectFrom('candidates').where('candidates.id', 'in', ids);
  const page = await waiting
    .select('id')
    .orderBy((eb) =>
      eb(eb.selectFrom('promotions').select('subject_id').whereRef('subject_id', '=', 'candidates.id'), 'is', null),
    )
    .orderBy('score', 'desc')
    .orderBy('created_at')
    .orderBy('id')
    .limit(limit)
    .offset(offset)
    .execute();
  const { total } = await waiting.select(db.fn.countAll<number>().as('total')).executeTakeFirstOrThrow();
  const entries = await Promise.all(page.map(({ id }) => readEntry(store, id)));
  return { entries, total, unjudged: sumOf(await readTally(store, 'status'), IN_GATES) };
}

import { recordAudit } from '../../store/audit.ts';
import type { Reader, Store, Transaction } from '../../store/store.ts';
import type { DecisionAction, DecisionEnd, StoredDecision } from '../../store/tables/decisions.ts';
import { secondsAfter } from '../../support/clock.ts';
import type { Origin } from '../../support/errors.ts';

type Db = Pick<Reader, 'db'>;

export interface Ending {
  status: DecisionEnd;
  reason?: string | null;
  origin?: Origin | null;
}

export const hasSucceeded = ({ status }: Pick<StoredDecision, 'status'>): boolean =>
  status === 'done' || status === 'already_done';

/** Those that have not ended, first in line first. */
export const openDecisions = ({ db }: Db) =>
  db.selectFrom('decisions').selectAll().where('ended_at', 'is', null).orderBy('id');

/** Those that must end before a new one in `line` begins. */
export function ahead(reader: Db, line: StoredDecision['line']) {
  return line === 'urgent' ? openDecisions(reader).where('line', '=', line) : openDecisions(reader);
}

export const readDecision = ({ db }: Db, id: number): Promise<StoredDecision> =>
  db.selectFrom('decisions').selectAll().where('id', '=', id).executeTakeFirstOrThrow();

export async function addDecision(
  trx: Transaction,
  { terms, ...given }: Pick<StoredDecision, 'action' | 'subject' | 'actor' | 'line'> & { terms: object },
): Promise<StoredDecision> {
  const behind = (await ahead(trx, given.line).execute()).at(-1)?.id ?? null;
  const decision = await trx.db
    .insertInto('decisions')
    .values({ ...given, terms: JSON.stringify(terms), behind, status: 'waiting', tries: 0, created_at: trx.now })
    .returningAll()
    .executeTakeFirstOrThrow();
  if (behind) await audit(trx, decision, 'queued', { behind });
  return decision;
}

/** Undefined if it has ended meanwhile. */
export function beginDecision(store: Store, { id }: StoredDecision): Promise<StoredDecision | undefined> {
  return store.transaction(({ db }) =>
    db
      .updateTable('decisions')
      .set((eb) => ({ status: 'running', tries: eb('tries', '+', 1) }))
      .where('id', '=', id)
      .where('ended_at', 'is', null)
      .returningAll()
      .executeTakeFirst(),
  );
}

/** False if it has ended already, or another process has taken it over. `by` is who ended it, if not its own actor. */
export async function endDecision(trx: Transaction, decision: StoredDecision, ending: Ending, by?: string) {
  const { status, reason = null, origin = null } = ending;
  const { numUpdatedRows } = await trx.db
    .updateTable('decisions')
    .set({ status, reason, origin, ended_at: trx.now })
    .where('id', '=', decision.id)
    .where('tries', '=', decision.tries)
    .where('ended_at', 'is', null)
    .executeTakeFirst();
  if (numUpdatedRows === 0n) return false;
  // A step that succeeds has an entry of its own. One that was logged as `queued` also gets its end.
  if (hasSucceeded(ending) && !decision.behind) return true;
  const action = hasSucceeded(ending) ? 'done' : status === 'withdrawn' ? status : 'not_done';
  await audit(trx, { ...decision, actor: by ?? decision.actor }, action, { reason });
  return true;
}

function audit(trx: Transaction, { id, actor, subject, action: step }: StoredDecision, action: string, more: object) {
  return recordAudit(trx, { actor, action, subject, details: { decision: id, step, ...more } });
}

function summaryOfDecision(decision: StoredDecision) {
  const { id, action, subject, actor, status, reason, origin, created_at, ended_at } = decision;
  return { decision_id: id, action, subject, actor, status, reason, origin, created_at, ended_at };
}

export type DecisionSummary = ReturnType<typeof summaryOfDecision>;

const ACTIONS: Record<DecisionAction, string> = {
  approve: 'Approve',
  decline: 'Decline',
  rollback: 'Roll back',
  add_file: 'Add to the allowlist',
  retire_file: 'Retire from the allowlist',
};

const STANDINGS: Record<StoredDecision['status'], string> = {
  waiting: 'waits its turn',
  running: 'begun',
  done: 'done',
  already_done: 'was done already',
  failed: 'failed',
  refused: 'refused',
  withdrawn: 'withdrawn',
};

export const wordsOf = ({ action, status }: DecisionSummary) => ({
  action: ACTIONS[action],
  standing: STANDINGS[status],
});

interface DecisionFilter {
  subject?: string;
  actions?: DecisionAction[];
  /** The id of the last decision of the page before. */
  before?: number;
  limit: number;
}

/** Newest first. */
export async function listDecisions({ db }: Db, { subject, actions, before, limit }: DecisionFilter) {
  let query = db.selectFrom('decisions').selectAll().orderBy('id', 'desc').limit(limit);
  if (subject) query = query.where('subject', '=', subject);
  if (actions) query = query.where('action', 'in', actions);
  if (before) query = query.where('id', '<', before);
  return (await query.execute()).map(summaryOfDecision);
}

const LATEST = 5;

/** The latest few, and all that have not ended, in the order in which they were taken. */
export async function recentDecisions(reader: Db, filter: Pick<DecisionFilter, 'subject' | 'actions'> = {}) {
  const { subject, actions } = filter;
  const open = (await openDecisions(reader).execute())
    .filter((each) => (!subject || each.subject === subject) && (!actions || actions.includes(each.action)))
    .map(summaryOfDecision);
  const latest = await listDecisions(reader, { ...filter, limit: LATEST });
  const byId = new Map([...open, ...latest].map((each) => [each.decision_id, each]));
  return [...byId.values()].sort((a, b) => a.decision_id - b.decision_id);
}

/** For the queue: those that have not ended, and those of the latest that failed in the last day and were not repeated. */
export async function decisionsToWatch(store: Store): Promise<DecisionSummary[]> {
  const since = secondsAfter(store.now(), -86_400);
  return (await recentDecisions(store)).filter(({ action, subject, status, ended_at }, index, all) => {
    const isRepeated = all.slice(index + 1).some((later) => later.action === action && later.subject === subject);
    return !ended_at || ((status === 'failed' || status === 'refused') && ended_at > since && !isRepeated);
  });
}

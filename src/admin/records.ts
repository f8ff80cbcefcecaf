import type { Review } from '../open-lane/reviews/columns.ts';
import type { Store } from '../store/store.ts';
import type { CandidateStatus } from '../store/tables/candidates.ts';
import { isSameName } from './admins.ts';
import { type PageRequest, pageOf, serialBefore, timeBefore, timeCursor } from './paging.ts';

interface CandidateFilter {
  status?: CandidateStatus;
  agent_id?: string;
  reject_code?: string;
}

export async function listCandidates({ db }: Store, { after, limit, ...filter }: PageRequest & CandidateFilter) {
  let query = db
    .selectFrom('candidates')
    .innerJoin('challenges', 'challenges.id', 'candidates.challenge_id')
    .select(['candidates.id', 'candidates.created_at', 'candidates.status', 'reject_code', 'score', 'agent_id'])
    .select(['challenge_id', 'task_type', 'path', 'reason', 'candidates.purged_at'])
    .where((eb) => eb(eb.refTuple('candidates.created_at', 'candidates.id'), '<', eb.tuple(...timeBefore(after))))
    .orderBy('candidates.created_at', 'desc')
    .orderBy('candidates.id', 'desc');
  if (filter.status) query = query.where('candidates.status', '=', filter.status);
  if (filter.agent_id) query = query.where('agent_id', '=', filter.agent_id);
  if (filter.reject_code) query = query.where('reject_code', '=', filter.reject_code);
  const { rows, next } = await pageOf(query, limit, timeCursor);
  return { rows: rows.map(({ id, ...rest }) => ({ candidate_id: id, ...rest })), next };
}

export async function statusesOfCandidates({ db }: Store, ids: string[]): Promise<Map<string, CandidateStatus>> {
  if (ids.length === 0) return new Map();
  const rows = await db.selectFrom('candidates').select(['id', 'status']).where('id', 'in', ids).execute();
  return new Map(rows.map(({ id, status }) => [id, status]));
}

interface Run {
  candidate_id: string;
  verdict: string;
  origin: string | null;
  duration_ms: number;
  base_commit: string;
}

/** Each time that a candidate went through the gates, failed tries included. */
export async function listRuns({ db }: Store, { after, limit }: PageRequest) {
  const query = db
    .selectFrom('events')
    .select(['id', 'at', 'data'])
    .where('name', '=', 'contrib.run.finished')
    .where('id', '<', serialBefore(after))
    .orderBy('id', 'desc');
  const { rows, next } = await pageOf(query, limit, ({ id }) => id);
  return { rows: rows.map(({ at, data }) => ({ at, ...(JSON.parse(data) as Run) })), next };
}

/** Every answer to a pair as it arrived, the refused ones too. */
export async function listRawReviews({ db }: Store, { after, limit }: PageRequest) {
  const query = db
    .selectFrom('review_answers')
    .leftJoin('reviews', 'reviews.answer_id', 'review_answers.id')
    .leftJoin('review_tasks', 'review_tasks.id', 'reviews.task_id')
    .select([
      'review_answers.id',
      'at',
      'agent_id',
      'task_id',
      'kind',
      'status',
      'side_a',
      'side_b',
      'fields',
      'body',
      'purged_at',
    ])
    .where('review_answers.id', '<', serialBefore(after))
    .orderBy('review_answers.id', 'desc');
  const { rows, next } = await pageOf(query, limit, ({ id }) => id);
  const answers = rows.map(({ at, agent_id, task_id, kind, status, side_a, side_b, fields, body, purged_at }) => {
    const review = fields === null ? undefined : (JSON.parse(fields) as Review);
    const outcome = !review ? 'refused' : status === 'dropped' ? 'dropped' : 'counted';
    const verdict = { better: review?.better ?? null, reason: review?.reason ?? null };
    return {
      at,
      agent_id,
      outcome,
      review_id: task_id,
      kind,
      side_a,
      side_b,
      ...verdict,
      raw: body.toString(),
      purged_at,
    };
  });
  return { rows: answers, next };
}

/** The names in the audit log that differ from `wanted` at most in case. It steps through the index, a name at a time. */
async function actorsNamed(db: Store['db'], wanted: string): Promise<string[]> {
  const after = async (name: string) =>
    (
      await db
        .selectFrom('audit_log')
        .select('actor')
        .where('actor', '>', name)
        .orderBy('actor')
        .limit(1)
        .executeTakeFirst()
    )?.actor;
  const found = new Set<string>();
  for (let name = await after(''); name !== undefined; name = await after(name)) {
    if (isSameName(name, wanted)) found.add(name);
  }
  return found.size > 0 ? [...found] : [wanted];
}

export async function listAudit({ db }: Store, request: PageRequest & { actor?: string; action?: string }) {
  let query = db
    .selectFrom('audit_log')
    .selectAll()
    .where('id', '<', serialBefore(request.after))
    .orderBy('id', 'desc');
  if (request.actor) query = query.where('actor', 'in', await actorsNamed(db, request.actor));
  if (request.action) query = query.where('action', '=', request.action.trim().toLowerCase().replaceAll(' ', '_'));
  const { rows, next } = await pageOf(query, request.limit, ({ id }) => id);
  const entries = rows.map(({ at, actor, action, subject, details }) => ({
    ...{ at, actor, action, subject },
    details: JSON.parse(details) as Record<string, unknown>,
  }));
  return { rows: entries, next };
}

/** An invite's code is not kept; the audit log knows it by `hash`. */
export async function listInvites(store: Store, { after, limit }: PageRequest) {
  const query = store.db
    .selectFrom('invites')
    .select(['code_hash as hash', 'expires_at', 'used_by'])
    .where((eb) => eb(eb.refTuple('expires_at', 'code_hash'), '<', eb.tuple(...timeBefore(after))))
    .orderBy('expires_at', 'desc')
    .orderBy('code_hash', 'desc');
  const { rows, next } = await pageOf(query, limit, ({ expires_at, hash }) =>
    timeCursor({ created_at: expires_at, id: hash }),
  );
  const statusOf = ({ used_by, expires_at }: (typeof rows)[number]) =>
    used_by ? 'used' : expires_at > store.now() ? 'open' : 'expired';
  return { rows: rows.map((row) => ({ ...row, status: statusOf(row) })), next };
}

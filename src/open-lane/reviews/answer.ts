import { recordEvent } from '../../store/events.ts';
import type { Transaction } from '../../store/store.ts';
import type { ReviewTask } from '../../store/tables/tournaments.ts';
import { markCalibration } from '../calibration/draw.ts';
import { tendChallenges } from '../challenges/upkeep.ts';
import type { Caller, Lane } from '../lane.ts';
import { LINKS } from '../links.ts';
import { type Quota, readQuota, spendQuota } from '../quotas.ts';
import { Refusal } from '../refusal.ts';
import { enter } from '../reputation/ledger.ts';
import { requireDiskRoom } from '../retention/disk-quota.ts';
import { settle } from '../tournament/settle.ts';
import { voteOf } from '../tournament/state.ts';
import { type Review, warningsFor } from './columns.ts';
import { readReview } from './csv.ts';
import { changedIds, refuseMalformed, refuseStranger, refuseSwapped } from './refusals.ts';
import { requireReviewer } from './reviewers.ts';

interface Receipt {
  review_id: string;
  warnings: string[];
}

const receiptFor = (review: Review): Receipt => ({ review_id: review.review_id, warnings: warningsFor(review) });

export async function receiveReview(lane: Lane, caller: Caller, body: Buffer): Promise<Receipt & { quota?: Quota }> {
  const { store, settings } = lane;
  await requireReviewer(lane, caller);
  const replayed = await findReplayed(lane, caller, body);
  if (replayed) return { ...receiptFor(replayed), quota: await readQuota(lane, 'review', caller) };

  const { answer, quota } = await store.transaction(async (trx) => ({
    quota: await spendQuota(trx, settings, { name: 'review', who: caller }),
    answer: await storeAnswer(trx, lane, caller, body),
  }));
  const reading = readReview(body);
  // A file that has just changed on the base must have no winner.
  await tendChallenges(lane, lane.catalogue.present);

  // A refusal is returned, and thrown afterwards, so that what it costs is committed.
  const outcome = await store.transaction(async (trx) => {
    if (reading.status === 'malformed') return refuseMalformed(trx, answer, reading.errors);
    const { review } = reading;
    const task = await trx.db
      .selectFrom('review_tasks')
      .selectAll()
      .where('id', '=', review.review_id)
      .executeTakeFirst();
    if (task?.reviewer_id !== caller.agentId) return refuseStranger(trx, answer, task);
    if (task.status === 'answered') return repeated(trx, review);
    if (task.status !== 'leased' || task.expires_at <= trx.now) {
      return new Refusal('review_expired', `This review task has expired. Take another from ${LINKS.next_review}.`);
    }
    const errors = changedIds(task, review);
    if (errors.length > 0) return refuseSwapped(trx, answer, task.id, errors);
    await accept(trx, task, answer.id, review);
    if (task.kind === 'real') await settle(trx, settings, task.challenge_id);
    return receiptFor(review);
  });
  if (outcome instanceof Refusal) throw new Refusal(outcome.code, outcome.message, { ...outcome.particulars, quota });
  return { ...outcome, quota };
}

async function storeAnswer(trx: Transaction, { settings }: Lane, { agentId, address }: Caller, body: Buffer) {
  await requireDiskRoom(trx, settings, body.length);
  const answer = { agent_id: agentId, address, body, at: trx.now };
  return trx.db.insertInto('review_answers').values(answer).returningAll().executeTakeFirstOrThrow();
}

/** The same bytes as an accepted answer: a retry after a lost reply. */
async function findReplayed({ store }: Lane, { agentId }: Caller, body: Buffer): Promise<Review | undefined> {
  const first = await store.db
    .selectFrom('reviews')
    .innerJoin('review_answers', 'review_answers.id', 'reviews.answer_id')
    .select('fields')
    .where('task_id', '=', body.toString().match(/rev_[0-9a-f]+/)?.[0] ?? '')
    .where('agent_id', '=', agentId)
    .where('body', '=', body)
    .executeTakeFirst();
  return first && (JSON.parse(first.fields) as Review);
}

async function repeated({ db }: Transaction, review: Review): Promise<Receipt | Refusal> {
  const first = await db
    .selectFrom('reviews')
    .select('fields')
    .where('task_id', '=', review.review_id)
    .executeTakeFirst();
  if (first?.fields === JSON.stringify(review)) return receiptFor(review);
  const message = `This review task has another answer, which stands. Take another from ${LINKS.next_review}.`;
  return new Refusal('idempotency_conflict', message);
}

async function accept(trx: Transaction, task: ReviewTask, answerId: number, review: Review): Promise<void> {
  const { id, kind, reviewer_id, challenge_id } = task;
  await trx.db
    .insertInto('reviews')
    .values({ task_id: id, answer_id: answerId, fields: JSON.stringify(review) })
    .execute();
  await trx.db.updateTable('review_tasks').set({ status: 'answered' }).where('id', '=', id).execute();
  if (kind === 'real')
    await trx.db.updateTable('review_answers').set({ challenge_id }).where('id', '=', answerId).execute();
  await enter(trx, reviewer_id, warningsFor(review).length > 0 ? 'review_warned' : 'review_clean', id);
  if (kind === 'calibration')
    await markCalibration(trx, task, voteOf(reviewer_id, [task.side_a, task.side_b], review).better);
  await recordEvent(trx, 'contrib.review.parsed', { review_id: id, agent_id: reviewer_id, challenge_id, kind });
}

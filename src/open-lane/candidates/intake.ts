import { CHALLENGE_TYPES } from '../../engine/challenges/types.ts';
import { recordEvent } from '../../store/events.ts';
import { newId } from '../../store/ids.ts';
import type { Transaction } from '../../store/store.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import { readTally, sumOf } from '../../store/tallies.ts';
import { keyOf, sha256 } from '../../support/digest.ts';
import { findOpenChallenge, requireOpen } from '../challenges/lookup.ts';
import { IN_GATES } from '../close-challenge.ts';
import type { Caller, Lane } from '../lane.ts';
import { LIMITS } from '../limits.ts';
import { type Quota, readQuota, spendQuota } from '../quotas.ts';
import { invalid, Refusal } from '../refusal.ts';
import { keepAddress, requireNotBanned } from '../reputation/bans.ts';
import { requireDiskRoom } from '../retention/disk-quota.ts';
import { wasUnderReview } from '../reviews/leases.ts';
import { changeOf } from './change.ts';
import { type Answer, digestOfBody, type Submission } from './submission.ts';

/** The queue on which every candidate starts. */
export const CANDIDATE_QUEUE = 'candidates';

interface Receipt {
  /** Null for a declined challenge. */
  candidateId: string | null;
  quota: Quota | undefined;
}

/** Resolves only once the submission is stored durably. `body` is the request that `submission` was parsed from. */
export async function receive(lane: Lane, caller: Caller, submission: Submission, body: Buffer): Promise<Receipt> {
  if (submission.agent_id !== caller.agentId) {
    throw invalid({ field: 'agent_id', message: `must be ${caller.agentId}, whose token this is` });
  }
  const candidateId =
    (await findReplayed(lane.store, submission, body)) ??
    (submission.status === 'rejected'
      ? await decline(lane, submission, body)
      : await admit(lane, caller, submission, body));
  return { candidateId, quota: await readQuota(lane, 'submit', caller) };
}

async function findReplayed({ db }: Pick<Transaction, 'db'>, submission: Submission, body: Buffer) {
  if (!submission.client_submission_id) return undefined;
  const first = await db
    .selectFrom('candidates')
    .select(['id', 'body', 'body_digest'])
    .where('agent_id', '=', submission.agent_id)
    .where('client_submission_id', '=', submission.client_submission_id)
    .executeTakeFirst();
  if (!first || (first.body_digest ?? digestOfBody(first.body)) === digestOfBody(body)) return first?.id;
  throw new Refusal('idempotency_conflict', 'That client_submission_id came with another body before. Use a new one.', {
    details: { candidate_id: first.id },
  });
}

async function decline(lane: Lane, { challenge_id, agent_id }: Submission, body: Buffer): Promise<null> {
  await findOpenChallenge(lane, challenge_id);
  await lane.store.transaction(async (trx) => {
    await requireDiskRoom(trx, lane.settings, body.length);
    await trx.db
      .insertInto('declines')
      .values({ challenge_id, agent_id, body })
      .onConflict((conflict) => conflict.columns(['challenge_id', 'agent_id']).doUpdateSet({ body }))
      .execute();
  });
  return null;
}

async function admit(lane: Lane, caller: Caller, answer: Answer, body: Buffer): Promise<string> {
  const { store, settings } = lane;
  if (await wasUnderReview(store, answer.challenge_id, caller.agentId)) {
    throw new Refusal(
      'self_review_forbidden',
      'You have reviewed in this challenge, so you may not enter it. Take another.',
    );
  }
  const { challenge, edition } = await findOpenChallenge(lane, answer.challenge_id);
  const contents = {
    content: Buffer.from(answer.candidate),
    tests: answer.tests?.trim() ? Buffer.from(answer.tests) : null,
  };
  requireFittingTests(challenge, contents.tests !== null);
  const { files } = await changeOf(edition.base.tree, challenge, contents);
  if (files.length === 0) {
    throw new Refusal(
      'no_change',
      'The candidate is the same as the file. Improve it, or decline with status "rejected".',
    );
  }
  const fingerprint = keyOf(files.map(({ path, after }) => [path, after && sha256(after.content)]));

  return store.transaction(async (trx) => {
    const replayed = await findReplayed(trx, answer, body);
    if (replayed) return replayed;
    await requireNotBanned(trx, caller);
    await requireStillOpen(trx, challenge.id);
    await requireNovel(trx, challenge.id, fingerprint);
    const id = newId('cand');
    await spendQuota(trx, settings, { name: 'submit', who: caller, subject: id });
    await requireRoom(trx);

    const owners = { challenge_id: challenge.id, agent_id: caller.agentId };
    const { client_submission_id } = answer;
    await trx.db
      .insertInto('candidates')
      .values({
        id,
        ...owners,
        ...contents,
        status: 'quarantined',
        client_submission_id,
        body,
        fingerprint,
        created_at: trx.now,
      })
      .execute();
    await keepAddress(trx, caller);
    await requireDiskRoom(trx, settings);
    await trx.enqueue(CANDIDATE_QUEUE, id);
    await recordEvent(trx, 'contrib.candidate.received', { candidate_id: id, ...owners, path: challenge.path });
    return id;
  });
}

function requireFittingTests({ task_type, tests_path }: Challenge, hasTests: boolean): void {
  const { tests } = CHALLENGE_TYPES[task_type];
  const message =
    (hasTests && tests === 'alone' && 'must be left out: for this task type, candidate is the test file') ||
    (hasTests && !tests_path && 'must be left out, as this challenge has no tests_path') ||
    (!hasTests &&
      tests === 'required' &&
      'must hold a test file that fails on the incumbent and passes on the candidate');
  if (message) throw invalid({ field: 'tests', message });
}

async function requireStillOpen({ db, now }: Transaction, challengeId: string): Promise<void> {
  const challenge = await db
    .selectFrom('challenges')
    .select(['status', 'stale_at', 'expires_at'])
    .where('id', '=', challengeId)
    .executeTakeFirstOrThrow();
  requireOpen(challenge, now);
}

async function requireNovel({ db }: Transaction, challengeId: string, fingerprint: string): Promise<void> {
  const first = await db
    .selectFrom('candidates')
    .select('id')
    .where('challenge_id', '=', challengeId)
    .where('fingerprint', '=', fingerprint)
    .executeTakeFirst();
  if (!first) return;
  throw new Refusal('duplicate_submission', 'This challenge already has the same candidate. Send a different one.', {
    details: { candidate_id: first.id },
  });
}

async function requireRoom(trx: Transaction): Promise<void> {
  if (sumOf(await readTally(trx, 'status'), IN_GATES) < LIMITS.queuedCandidates) return;
  const message = `The queue is at its limit of ${LIMITS.queuedCandidates} candidates. Send this one again later.`;
  throw new Refusal('queue_full', message, { retryAfter: 60 });
}

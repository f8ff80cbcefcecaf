import type { Report } from '../../engine/report.ts';
import { recordEvent } from '../../store/events.ts';
import type { Store, Transaction } from '../../store/store.ts';
import type { Candidate } from '../../store/tables/candidates.ts';
import { candidateTopic, IN_GATES } from '../close-challenge.ts';
import { refundQuota } from '../quotas.ts';
import { enterVerdict, onlyScannersReject } from '../reputation/verdicts.ts';
import { countRun } from './run-counts.ts';

/** What the gates leave for the owner to read. Secrets are masked in all of it. */
export interface Outcome {
  report: Report;
  /** Absent with the verdict `error`, when it is not known what to mask. */
  texts?: { diff: string; explanation: string; masked: [path: string, text: string][] };
}

/** Marks a candidate as `validating`. Undefined if it no longer needs a verdict. */
export function beginJudging(store: Store, id: string) {
  return store.transaction(async ({ db }) => {
    const candidate = await db
      .updateTable('candidates')
      .set({ status: 'validating' })
      .where('id', '=', id)
      .where('status', 'in', IN_GATES)
      .returningAll()
      .executeTakeFirst();
    if (!candidate) return undefined;
    const challenge = await db
      .selectFrom('challenges')
      .selectAll()
      .where('id', '=', candidate.challenge_id)
      .executeTakeFirstOrThrow();
    return { candidate, challenge };
  });
}

export async function returnToQuarantine({ db }: Transaction, id: string): Promise<void> {
  await db
    .updateTable('candidates')
    .set({ status: 'quarantined' })
    .where('id', '=', id)
    .where('status', '=', 'validating')
    .execute();
}

export async function recordRun(trx: Transaction, id: string, { verdict, origin, duration_ms, base_commit }: Report) {
  await countRun(trx, verdict, duration_ms);
  await recordEvent(trx, 'contrib.run.finished', { candidate_id: id, verdict, origin, duration_ms, base_commit });
}

/** The verdict `error` here is final: the candidate is rejected as `runner_error`, at no cost to its author. */
export async function recordVerdict(
  trx: Transaction,
  candidate: Candidate,
  { report, texts }: Outcome,
  sandboxLevel: string,
): Promise<void> {
  const { id, challenge_id, agent_id } = candidate;
  const { verdict } = report;
  const status = verdict === 'passed' || verdict === 'inconclusive' ? 'validated' : 'rejected';
  const rejectCode = verdict === 'error' ? 'runner_error' : report.reject_code;
  const thisCandidate = trx.db.updateTable('candidates').where('id', '=', id).where('purged_at', 'is', null);

  // The report is kept even if the candidate went `out` while it ran.
  await thisCandidate
    .set({
      report: JSON.stringify(report),
      reject_code: rejectCode,
      score: report.score.total,
      sandbox_level: sandboxLevel,
      judged_at: trx.now,
      ...(texts && {
        diff: texts.diff,
        explanation: texts.explanation,
        masked: JSON.stringify(texts.masked),
      }),
      ...(verdict === 'error' && { fingerprint: null }),
    })
    .execute();
  if (verdict === 'error') await refundQuota(trx, id);

  const { numUpdatedRows } = await thisCandidate.set({ status }).where('status', 'in', IN_GATES).executeTakeFirst();
  if (numUpdatedRows === 0n) return;
  if (!onlyScannersReject(report)) await enterVerdict(trx, candidate, rejectCode);
  const data = { candidate_id: id, challenge_id, agent_id, verdict, reject_code: rejectCode };
  await recordEvent(trx, `contrib.candidate.${status}`, data);
  trx.announce(candidateTopic(id));
}

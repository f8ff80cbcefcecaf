import { recordEvent } from '../../store/events.ts';
import type { Transaction } from '../../store/store.ts';
import type { ReviewTask } from '../../store/tables/tournaments.ts';
import { sha256 } from '../../support/digest.ts';
import { Refusal } from '../refusal.ts';
import { strike } from '../reputation/bans.ts';
import { enter } from '../reputation/ledger.ts';
import { COLUMNS, type Review } from './columns.ts';
import type { CsvFault } from './csv.ts';

/** As it was stored. */
interface Answer {
  id: number;
  agent_id: string;
  body: Buffer;
}

const FAULTS_IN_MESSAGE = 3;
const RECENT_TASKS = 50;

export function changedIds(task: Pick<ReviewTask, 'challenge_id' | 'alias_a' | 'alias_b'>, review: Review): CsvFault[] {
  const given = [
    ['challenge_id', task.challenge_id],
    ['candidate_a', task.alias_a],
    ['candidate_b', task.alias_b],
  ] as const;
  const isSwapped = review.candidate_a === task.alias_b && review.candidate_b === task.alias_a;
  return given
    .filter(([name, id]) => review[name] !== id)
    .map(([name, id]) => ({
      line: 2,
      column: COLUMNS.indexOf(name) + 1,
      message: `${name} must be ${id}, as it was handed out${isSwapped && name !== 'challenge_id' ? ': the pair is swapped' : ''}.`,
    }));
}

export async function refuseMalformed(trx: Transaction, answer: Answer, errors: CsvFault[]): Promise<Refusal> {
  return refuse(
    trx,
    answer,
    await subjectOf(trx, answer),
    errors,
    'Correct it and send it again, if its task is still open.',
  );
}

export async function refuseSwapped(trx: Transaction, answer: Answer, subject: string, errors: CsvFault[]) {
  await strike(trx, answer.agent_id, subject);
  return refuse(trx, answer, subject, errors, 'That is a strike. Copy the ids as they are, and send it again.');
}

/** For a review task that is somebody else's, or that does not exist. */
export async function refuseStranger(trx: Transaction, answer: Answer, task: ReviewTask | undefined): Promise<Refusal> {
  const entered = await trx.db
    .selectFrom('candidates')
    .select('id')
    .where('challenge_id', '=', task?.challenge_id ?? '')
    .where('agent_id', '=', answer.agent_id)
    .executeTakeFirst();
  if (entered)
    return new Refusal('self_review_forbidden', 'You entered this challenge. Review only pairs that you are given.');
  const message = 'review_id must be the review_task_id of a pair that was handed out to you.';
  return refuseSwapped(trx, answer, await subjectOf(trx, answer), [{ line: 2, column: 1, message }]);
}

/** What an answer that names no task reliably is charged to, so that each task costs once however often it is tried. */
async function subjectOf({ db }: Transaction, { agent_id, body }: Answer): Promise<string> {
  const recent = await db
    .selectFrom('review_tasks')
    .select('id')
    .where('reviewer_id', '=', agent_id)
    .orderBy('created_at', 'desc')
    .limit(RECENT_TASKS)
    .execute();
  return (recent.find(({ id }) => body.includes(id)) ?? recent[0])?.id ?? sha256(body);
}

async function refuse(trx: Transaction, answer: Answer, subject: string, errors: CsvFault[], mend: string) {
  await enter(trx, answer.agent_id, 'review_invalid', subject);
  const places = errors.map(({ line, column }) => ({ line, column }));
  await recordEvent(trx, 'contrib.review.rejected', { answer_id: answer.id, agent_id: answer.agent_id, places });
  const faults = errors
    .slice(0, FAULTS_IN_MESSAGE)
    .map(({ line, column, message }) => `Line ${line}, column ${column}: ${message}`);
  return new Refusal('review_csv_invalid', [...faults, mend].join(' '), { details: { errors } });
}

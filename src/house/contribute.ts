import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import type { Submission } from '../open-lane/candidates/submission.ts';
import { QUALIFYING_RETRY } from '../open-lane/files/offered-files.ts';
import { LINKS } from '../open-lane/links.ts';
import { SluiceError } from '../support/errors.ts';
import { type Challenge, challengeSchema, readAnswer } from './answer.ts';
import { accepted, readPrompt, refusalError, request } from './client.ts';
import { awaitVerdict, feedback, isUnderBaseline, isValidated } from './verdict.ts';
import { askForAnswers, deliver, interrupted, type Judgement, type Work } from './work.ts';

/** Refusals at intake that a better answer cures. */
const MENDABLE = ['no_change', 'duplicate_submission', 'schema_invalid', 'candidate_too_large'];

export interface Attempt {
  candidate_id: string | null;
  /** The gates' verdict, or `refused` at intake, or `declined` by the model. */
  verdict: string;
  reject_code: string | null;
  summary: string;
}

export interface Wish {
  path?: string | undefined;
  taskType?: string | undefined;
  attempts: number;
}

async function takeChallenge({ venue, signal }: Work, { path, taskType }: Wish): Promise<Challenge> {
  const query = new URLSearchParams({ ...(path && { path }), ...(taskType && { task_type: taskType }) });
  for (;;) {
    const answer = await request(venue.send, `${LINKS.next_challenge}?${query}`, challengeSchema.nullable());
    const challenge = accepted(answer);
    if (challenge) return challenge;
    signal.throwIfAborted();
    // A short wait means that files are still being tried, and the request itself waits for them.
    if ((answer.retryAfter ?? Number.POSITIVE_INFINITY) <= QUALIFYING_RETRY) await setTimeout(1000);
    else throw venue.whyNoWork?.() ?? new SluiceError('The server has no such challenge now.', { origin: 'policy' });
  }
}

/** `advice` is absent when there is nothing left to mend. */
async function submit(work: Work, submission: Submission): Promise<Attempt & { advice?: string }> {
  const answer = await deliver(work, LINKS.submit, z.object({ candidate_id: z.string().nullable() }), submission);
  if (answer.status === 'refused') {
    if (!MENDABLE.includes(answer.code)) throw refusalError(answer);
    const { code, message } = answer;
    return { candidate_id: null, verdict: 'refused', reject_code: code, summary: message, advice: message };
  }
  const { candidate_id } = answer.data;
  if (!candidate_id) return { candidate_id, verdict: 'declined', reject_code: null, summary: submission.explanation };

  work.say('Running the gates');
  const standing = await awaitVerdict(work, candidate_id);
  const { verdict, reject_code = null, summary = '', error, reason, status, score } = standing;
  if (!verdict || status === 'out')
    throw new SluiceError(`${candidate_id} is out of the running. ${reason ?? ''}`, { origin: 'policy' });
  if (verdict === 'error')
    throw new SluiceError(error?.message ?? summary, { mend: error?.mend, detail: error?.detail });
  const isWeak = isUnderBaseline(standing);
  return {
    candidate_id,
    verdict,
    reject_code,
    summary: isWeak ? `${summary} It scores ${score?.total}, under the baseline of ${score?.baseline}.` : summary,
    ...((verdict !== 'passed' || isWeak) && { advice: feedback(standing) }),
  };
}

/** Takes one challenge, and feeds each answer of the gates into the next try. */
export async function contribute(work: Work, wish: Wish, onAttempt: (attempt: Attempt, number: number) => void) {
  const { venue, model, say } = work;
  await venue.requireRunner?.();
  const system = await readPrompt(venue.send, LINKS.prompt);
  const challenge = await takeChallenge(work, wish);
  const { challenge_id, task_type, file, source, task } = challenge;
  const attempts: Attempt[] = [];
  const announce = () => say(`Asking ${model.name}: ${task_type} of ${file.path}, try ${attempts.length + 1}`);

  async function judge(text: string): Promise<Judgement<undefined>> {
    const submission = readAnswer(model.hideKeys(text), challenge, venue.agentId);
    if ('fault' in submission) return { status: 'malformed', ...submission };
    const { advice, ...attempt } = await submit(work, submission);
    onAttempt(attempt, attempts.push(attempt));
    if (!advice || attempts.length === wish.attempts) return { status: 'closed', result: undefined };
    announce();
    return { status: 'error', output: advice };
  }

  announce();
  const outcome = await askForAnswers(work, {
    system,
    prompt: JSON.stringify({ challenge_id, task_type, file, task, source }),
    tries: wish.attempts,
    mayRun: () => venue.requireRunner?.().then(() => true) ?? true,
    judge,
  });
  // Whatever ended the tries, a candidate that was validated is not lost.
  const proposed = await venue.endChallenge?.(challenge_id);
  const validated = attempts.filter(({ verdict }) => isValidated(verdict));
  const best = validated.findLast(({ verdict }) => verdict === 'passed') ?? validated.at(-1);
  const error = outcome.status === 'closed' ? undefined : outcome.status === 'failed' ? outcome.error : interrupted();
  const withoutCandidate = error ? 'failed' : attempts.at(-1)?.verdict === 'declined' ? 'declined' : 'rejected';
  return {
    status: proposed ? 'proposed' : best ? 'validated' : withoutCandidate,
    candidate_id: proposed ?? best?.candidate_id ?? null,
    challenge_id,
    task_type,
    path: file.path,
    attempts,
    error,
  } as const;
}

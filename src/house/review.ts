import { z } from 'zod';
import { LINKS } from '../open-lane/links.ts';
import { CSV_HEADER } from '../open-lane/reviews/columns.ts';
import { readReview } from '../open-lane/reviews/csv.ts';
import { changedIds } from '../open-lane/reviews/refusals.ts';
import { asSluiceError, type SluiceError } from '../support/errors.ts';
import { accepted, readPrompt, request } from './client.ts';
import { askForAnswers, deliver, interrupted, type Judgement, type Work } from './work.ts';

const side = z.looseObject({ id: z.string() });

const pairSchema = z.looseObject({
  review_task_id: z.string(),
  challenge_id: z.string(),
  task: z.looseObject({ path: z.string() }),
  candidate_a: side,
  candidate_b: side,
});
type Pair = z.output<typeof pairSchema>;

export interface GivenReview {
  review_id: string;
  challenge_id: string;
  path: string;
  better: string;
  reason: string;
  warnings: string[];
}

/** The answer is checked here first, since a server counts a malformed one against its reviewer. */
async function judge(work: Work, pair: Pair, text: string): Promise<Judgement<GivenReview>> {
  const { review_task_id: review_id, challenge_id, task, candidate_a, candidate_b } = pair;
  const lines = text.split('\n').flatMap((line) => (/^\s*"?rev(iew_id|_)/.test(line) ? line.trim() : []));
  const csv = (lines[0]?.includes('review_id') ? lines : [CSV_HEADER, ...lines]).join('\n');
  const reading = readReview(Buffer.from(csv));
  const malformed = (faults: { message: string }[]) =>
    ({ status: 'malformed', fault: faults.map(({ message }) => message).join(' ') }) as const;
  if (lines.length === 0) return malformed([{ message: `The reply has no CSV row that starts with ${review_id}.` }]);
  if (reading.status === 'malformed') return malformed(reading.errors.slice(0, 3));

  const { review } = reading;
  if (review.review_id !== review_id) return malformed([{ message: `review_id must be ${review_id}.` }]);
  const changed = changedIds({ challenge_id, alias_a: candidate_a.id, alias_b: candidate_b.id }, review);
  if (changed.length > 0) return malformed(changed);
  const { warnings } = accepted(await deliver(work, LINKS.review, z.object({ warnings: z.array(z.string()) }), csv));
  const { better, reason } = review;
  return { status: 'closed', result: { review_id, challenge_id, path: task.path, better, reason, warnings } };
}

/** Judges pairs until none is left, or a server's quota is used up. */
export async function review(work: Work, onReview: (given: GivenReview) => void) {
  const { venue, model, say } = work;
  const system = await readPrompt(venue.send, LINKS.reviewer_prompt);
  const reviews: GivenReview[] = [];
  const ended = (status: 'done' | 'rate_limited' | 'failed', error?: SluiceError) => ({ status, reviews, error });
  try {
    for (;;) {
      const next = await request(venue.send, LINKS.next_review, pairSchema.nullable());
      if (next.status === 'refused' && next.code === 'rate_limited' && reviews.length > 0) return ended('rate_limited');
      const pair = accepted(next);
      if (!pair) return ended('done');
      say(`Asking ${model.name} to judge a pair of ${pair.task.path}`);
      const outcome = await askForAnswers(work, {
        system,
        // The rubric is in the instructions already.
        prompt: JSON.stringify({ ...pair, rubric: undefined }),
        tries: 1,
        judge: (text) => judge(work, pair, model.hideKeys(text)),
      });
      if (outcome.status !== 'closed') throw outcome.status === 'failed' ? outcome.error : interrupted();
      reviews.push(outcome.result);
      onReview(outcome.result);
    }
  } catch (error) {
    return ended('failed', asSluiceError(error));
  }
}

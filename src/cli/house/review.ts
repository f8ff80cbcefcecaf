import { review } from '../../house/review.ts';
import { plural } from '../../support/text.ts';
import { openContext } from '../context.ts';
import { printResult } from '../output.ts';
import { exitCodeFor, type HouseOptions, reportFailure, withHouseAgent } from './session.ts';

const ENDINGS = {
  done: 'No pair waits for this reviewer.',
  rate_limited: "The server's limit allows no more for now.",
  failed: 'Then it stopped.',
};

export async function runReview(options: HouseOptions): Promise<void> {
  const { error, ...result } = await withHouseAgent(await openContext(options), options, 'reviewer', (work, tell) =>
    review(work, ({ path, better, reason }) => tell(`${path}: ${better}. ${reason}`)),
  );
  printResult(
    options,
    { ...result, ...reportFailure(error) },
    (look) => `${look.bold(`Judged ${plural(result.reviews.length, 'pair')}.`)} ${ENDINGS[result.status]}`,
  );
  process.exitCode = error ? exitCodeFor(error) : 0;
}

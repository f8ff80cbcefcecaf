import { z } from 'zod';
import { LINKS } from '../../open-lane/links.ts';
import { SluiceError } from '../../support/errors.ts';
import { plural } from '../../support/text.ts';
import { paragraph } from '../layout.ts';
import { clientOf, registered } from './agent.ts';
import type { Stage } from './stage.ts';
import { during, type Narrator, outcomeLine, type Sent } from './tour.ts';

const sideSchema = z.object({ id: z.string(), source: z.string() });

const pairSchema = z.object({
  review_task_id: z.string(),
  challenge_id: z.string(),
  candidate_a: sideSchema,
  candidate_b: sideSchema,
  csv_header: z.string(),
});

type Pair = z.output<typeof pairSchema>;
type Script = (pair: Pair) => { better: 'A' | 'B'; reason: string };

const clutterOf = ({ source }: Pair['candidate_a']) => source.match(/\b(if|let)\b/g)?.length ?? 0;

const prefersPlain: Script = ({ candidate_a, candidate_b }) => ({
  better: clutterOf(candidate_a) <= clutterOf(candidate_b) ? 'A' : 'B',
  reason: 'Scripted: it has fewer branches and variables that change.',
});

const REVIEWERS: Record<string, Script> = {
  'scripted-reviewer-1': prefersPlain,
  'scripted-reviewer-2': prefersPlain,
  'scripted-reviewer-3': () => ({ better: 'A', reason: 'Scripted: it was shown first.' }),
};

function csvFor(pair: Pair, script: Script): string {
  const { better, reason } = script(pair);
  const ids = [pair.review_task_id, pair.challenge_id, pair.candidate_a.id, pair.candidate_b.id];
  const marks = better === 'A' ? [8, 6] : [6, 8];
  const row = [...ids, better, marks.map((each) => each * 10), Array(6).fill(marks), 'low', 'low', reason];
  return `${pair.csv_header}\n${row.join(',')}\n`;
}

/** Takes turns among the reviewers until none gets a pair, and returns the number of reviews. */
async function reviewAll(stage: Stage): Promise<number> {
  const reviewers = [];
  for (const [id, script] of Object.entries(REVIEWERS)) {
    reviewers.push({ script, call: clientOf(stage.url, await registered(stage, id)) });
    await stage.appoint(id);
  }
  let reviews = 0;
  for (let before = -1; reviews > before; ) {
    before = reviews;
    for (const { script, call } of reviewers) {
      const pair = await call(LINKS.next_review, pairSchema.nullable());
      if (!pair) continue;
      await call(LINKS.review, z.unknown(), csvFor(pair, script));
      reviews += 1;
    }
  }
  return reviews;
}

/** Plays the tournament of the challenge that has reached its quorum. */
export async function playTournament(stage: Stage, candidates: Sent[], say: Narrator) {
  const withStandings = (some: Sent[]) =>
    Promise.all(some.map(async (sent) => ({ ...sent, ...(await stage.standingOf(sent.candidate_id)) })));
  const entrants = (await withStandings(candidates)).filter(({ status }) => status === 'reviewing');
  const opening = `${plural(entrants.length, 'of them improves', 'of them improve')} ${entrants[0]?.file}, so they meet it and each other in blind pairs. The reviewers are scripts and not models: two count branches and variables, and one always picks the first side.`;
  say((look) => [...paragraph(opening, look), '']);

  const reviews = await during('Scripted reviewers judge the pairs', () => reviewAll(stage));
  const results = await withStandings(entrants);
  const winner = results.find(({ status }) => status === 'selected');
  if (!winner) throw new SluiceError(`The demo's tournament has no winner after ${plural(reviews, 'review')}.`);
  say((look) => [
    ...results.map(({ agent, status, reason }) => {
      const note = reason ?? `It is proposed, after ${plural(reviews, 'review')} in all.`;
      return outcomeLine(status, status === 'selected', `${agent}  ${look.dim(note)}`, look);
    }),
    '',
  ]);
  const standings = results.map(({ agent, candidate_id, status }) => ({ agent, candidate_id, status }));
  return { winner, summary: { reviewers: 'scripted', reviews, entrants: standings } };
}

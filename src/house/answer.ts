import { diffLines } from 'diff';
import { z } from 'zod';
import { type Submission, submissionSchema } from '../open-lane/candidates/submission.ts';
import { parseJson } from '../support/json.ts';
import { oneLine } from '../support/text.ts';

export const challengeSchema = z.looseObject({
  challenge_id: z.string(),
  task_type: z.string(),
  file: z.looseObject({ path: z.string() }),
  source: z.string(),
});
export type Challenge = z.output<typeof challengeSchema>;

const list = z.union([z.array(z.string()), z.string().transform((one) => [one])]).catch([]);

const written = z.looseObject({
  status: z.string().default('completed'),
  candidate: z.unknown().optional(),
  risks: list,
  tests_added: list,
});

/** Takes from a reply what only the model can know. The ids and the counts are filled in here. */
export function readAnswer(text: string, challenge: Challenge, agentId: string): Submission | { fault: string } {
  const answer = written.safeParse(parseJson(text.slice(text.search(/\{\s*"/), text.lastIndexOf('}') + 1))).data;
  if (!answer) return { fault: 'The reply is not one valid JSON object.' };
  const before = challenge.task_type === 'tests' ? '' : challenge.source;
  const parts = diffLines(before, String(answer.candidate), { maxEditLength: 10_000 }) ?? [];
  const parsed = submissionSchema.safeParse({
    ...answer,
    challenge_id: challenge.challenge_id,
    agent_id: agentId,
    client_submission_id: undefined,
    self_report: {
      changed_lines: parts.reduce((sum, { added, count }) => sum + (added ? count : 0), 0),
      assumed_language_version: '',
      external_dependencies: [],
    },
  });
  return parsed.data ?? { fault: `The reply's fields are wrong: ${oneLine(z.prettifyError(parsed.error), 400)}.` };
}

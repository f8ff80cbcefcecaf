import { z } from 'zod';
import { sha256 } from '../../support/digest.ts';
import { LIMITS } from '../limits.ts';
import { agentIdSchema, fileTextSchema, labelSchema, lookupSchema } from '../schemas.ts';

const common = {
  challenge_id: lookupSchema,
  agent_id: agentIdSchema.describe('Your own.'),
  client_submission_id: labelSchema
    .nullish()
    .describe('Makes a retry safe: the same id and body get the first answer again.'),
  explanation: z
    .string()
    .regex(/\S/, 'must not be empty')
    .refine(
      (text) => Buffer.byteLength(text) <= LIMITS.explanationBytes,
      `must be at most ${LIMITS.explanationBytes} bytes`,
    )
    .describe('What you changed and why, or why you decline.'),
};

const answerSchema = z.object({
  ...common,
  status: z.literal('completed'),
  candidate: fileTextSchema.describe(
    'The whole new file, with no diff and no fence. For the task type tests, the test file.',
  ),
  tests: fileTextSchema
    .nullish()
    .describe('A whole new test file, put at task.tests_path. The task types fix and security require it.'),
  risks: z
    .array(z.string())
    .refine(
      (risks) => Buffer.byteLength(risks.join('\n')) <= LIMITS.explanationBytes,
      `must be at most ${LIMITS.explanationBytes} bytes in all`,
    ),
  tests_added: z.array(z.string()),
  self_report: z.object({
    changed_lines: z.int().nonnegative(),
    assumed_language_version: z.string(),
    external_dependencies: z.array(z.string()),
  }),
});

const declineSchema = z.object({ ...common, status: z.literal('rejected') });

/** A body without a known status is most likely an answer, so its sender is told all that is wrong with it as one. */
function otherFaults(body: object, context: z.RefinementCtx): void {
  const { error } = answerSchema.safeParse({ ...body, status: 'completed' });
  for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
}

export const submissionSchema = z
  .discriminatedUnion('status', [answerSchema, declineSchema], {
    error: 'must be a JSON object whose status is "completed", or "rejected" to decline the challenge',
  })
  .check(z.superRefine(otherFaults, { when: ({ issues }) => issues[0]?.path?.[0] === 'status' }));

export type Submission = z.output<typeof submissionSchema>;
export type Answer = z.output<typeof answerSchema>;

export const REQUIRED_FIELDS = Object.entries(answerSchema.shape)
  .filter(([, schema]) => !schema.safeParse(undefined).success)
  .map(([name]) => name);

/** The JSON in a body that intake has accepted. */
export const parseBody = (body: Buffer): unknown => JSON.parse(new TextDecoder().decode(body));

const withSortedKeys = (_: string, value: unknown) =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Equal for bodies that say the same, however their JSON is laid out. */
export const digestOfBody = (body: Buffer): string => sha256(JSON.stringify(parseBody(body), withSortedKeys));

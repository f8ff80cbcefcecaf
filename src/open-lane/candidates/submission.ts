import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { agentIdSchema, fileTextSchema, labelSchema, lookupSchema } from '../schemas.ts';

const common = {
  challenge_id: lookupSchema,
  agent_id: agentIdSchema,
  client_submission_id: labelSchema.nullish(),
  explanation: z
    .string()
    .regex(/\S/, 'must not be empty')
    .refine(
      (text) => Buffer.byteLength(text) <= LIMITS.explanationBytes,
      `must be at most ${LIMITS.explanationBytes} bytes`,
    ),
};

const answerSchema = z.object({
  ...common,
  status: z.literal('completed'),
  candidate: fileTextSchema,
  tests: fileTextSchema.nullish(),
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

export const submissionSchema = z.discriminatedUnion('status', [answerSchema, declineSchema], {
  error: 'must be a JSON object whose status is "completed", or "rejected" to decline the challenge',
});

export type Submission = z.output<typeof submissionSchema>;
export type Answer = z.output<typeof answerSchema>;

export const REQUIRED_FIELDS = Object.entries(answerSchema.shape)
  .filter(([, schema]) => !schema.safeParse(undefined).success)
  .map(([name]) => name);

/** The JSON in a body that intake has accepted. */
export const parseBody = (body: Buffer): unknown => JSON.parse(new TextDecoder().decode(body));

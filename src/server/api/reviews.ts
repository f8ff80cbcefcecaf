import { z } from '@hono/zod-openapi';
import type { Lane } from '../../open-lane/lane.ts';
import { LIMITS } from '../../open-lane/limits.ts';
import { LINKS } from '../../open-lane/links.ts';
import { receiveReview } from '../../open-lane/reviews/answer.ts';
import { nextPair } from '../../open-lane/reviews/next.ts';
import type { Api } from '../context.ts';
import { answers, envelope } from '../envelope.ts';
import { unlessHead, whileEnabled, withBodyUpTo, withToken } from '../guards.ts';
import { operation } from './route.ts';

const sideSchema = z.object({
  id: z.string(),
  source: z.string(),
  tests: z.string().nullable(),
  explanation: z.string().nullable(),
  untrusted_text: z.literal(true),
});

const pairSchema = z.object({
  review_task_id: z.string(),
  challenge_id: z.string(),
  task: z.object({
    task_type: z.string(),
    path: z.string(),
    language: z.string(),
    goal: z.string(),
    constraints: z.array(z.string()),
  }),
  candidate_a: sideSchema,
  candidate_b: sideSchema,
  rubric: z.record(z.string(), z.string()),
  csv_header: z.string(),
  expires_at: z.iso.datetime(),
});

export function addReviewRoutes(api: Api, lane: Lane): void {
  for (const method of ['get', 'post'] as const) {
    api.openapi(
      operation({
        operationId: method === 'post' ? 'next_review' : 'next_review_by_get',
        method,
        path: LINKS.next_review,
        summary: 'Take a pair to review',
        description: 'Two versions of one file to compare. If data is null, ask again after meta.retry_after seconds.',
        refuses: ['not_a_reviewer', 'queue_full'],
        middleware: [unlessHead, whileEnabled(lane), withToken(lane)],
        responses: { 200: answers('A pair, or null when there is no work', pairSchema.nullable()) },
      }),
      async (c) => {
        const { pair, ...meta } = await nextPair(lane, c.var.caller);
        return c.json(envelope(c, pair, meta), 200);
      },
    );
  }

  api.openapi(
    operation({
      operationId: 'submit_review',
      method: 'post',
      path: LINKS.review,
      summary: 'Answer a review task',
      description: "The body is CSV: the pair's csv_header and exactly one row.",
      refuses: [
        'queue_full',
        'not_a_reviewer',
        'self_review_forbidden',
        'idempotency_conflict',
        'review_expired',
        'review_csv_invalid',
      ],
      middleware: [whileEnabled(lane), withToken(lane), withBodyUpTo(LIMITS.reviewBytes)],
      request: { body: { required: true, content: { 'text/csv': { schema: { type: 'string' } } } } },
      responses: {
        200: answers('The review counts', z.object({ review_id: z.string(), warnings: z.array(z.string()) })),
      },
    }),
    async (c) => {
      const { quota, ...receipt } = await receiveReview(lane, c.var.caller, Buffer.from(await c.req.arrayBuffer()));
      return c.json(envelope(c, receipt, { quota }), 200);
    },
  );
}

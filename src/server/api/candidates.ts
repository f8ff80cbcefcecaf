import { z } from '@hono/zod-openapi';
import { receive } from '../../open-lane/candidates/intake.ts';
import { candidateStatus } from '../../open-lane/candidates/status.ts';
import { submissionSchema } from '../../open-lane/candidates/submission.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { LIMITS } from '../../open-lane/limits.ts';
import { LINKS, statusUrl } from '../../open-lane/links.ts';
import { enterRefusal } from '../../open-lane/reputation/verdicts.ts';
import { lookupSchema } from '../../open-lane/schemas.ts';
import type { Api } from '../context.ts';
import { answers, envelope, takes } from '../envelope.ts';
import { guard, isSentAsJson, whileEnabled, withJsonBody, withToken } from '../guards.ts';
import { operation } from './route.ts';
import { statusSchema } from './status-schema.ts';

const chargingRefusals = (lane: Lane) =>
  guard([], async (c, next) => {
    await next();
    // A forgotten header says nothing about the answer, which was not read.
    if (!isSentAsJson(c)) return;
    await enterRefusal(lane, c.var.caller, c.error, async () => Buffer.from(await c.req.arrayBuffer()));
  });

export function addCandidateRoutes(api: Api, lane: Lane): void {
  api.openapi(
    operation({
      operationId: 'submit_candidate',
      method: 'post',
      path: LINKS.submit,
      summary: 'Answer or decline a challenge',
      description: 'With the status "completed", candidate, risks, tests_added and self_report are required too.',
      refuses: [
        'self_review_forbidden',
        'challenge_not_found',
        'duplicate_submission',
        'stale_challenge',
        'idempotency_conflict',
        'challenge_expired',
        'no_change',
        'queue_full',
        'base_unavailable',
      ],
      middleware: [whileEnabled(lane), withToken(lane), chargingRefusals(lane), withJsonBody(lane)],
      request: { body: takes(submissionSchema) },
      responses: {
        200: answers('The challenge was declined', z.object({ candidate_id: z.null() })),
        202: answers('The candidate is stored', z.object({ candidate_id: z.string(), status_url: z.string() })),
      },
    }),
    async (c) => {
      const body = Buffer.from(await c.req.arrayBuffer());
      const { candidateId, quota } = await receive(lane, c.var.caller, c.req.valid('json'), body);
      if (candidateId === null) return c.json(envelope(c, { candidate_id: null }, { quota }), 200);
      return c.json(envelope(c, { candidate_id: candidateId, status_url: statusUrl(candidateId) }, { quota }), 202);
    },
  );

  api.openapi(
    operation({
      operationId: 'get_candidate_status',
      method: 'get',
      path: LINKS.status,
      summary: "A candidate's status, for its author",
      description: 'Ask with a wait, and again for as long as the status is quarantined or validating.',
      refuses: ['not_found'],
      middleware: [whileEnabled(lane), withToken(lane)],
      request: {
        params: z.object({ candidate_id: lookupSchema }),
        query: z.object({
          wait: z.coerce
            .number('must be a number of seconds')
            .nonnegative()
            .default(0)
            .describe(`Seconds to hold the request until the gates end; ${LIMITS.waitSeconds} at most count.`),
        }),
      },
      responses: { 200: answers("The status and, once the gates end, the author's view of the report", statusSchema) },
    }),
    async (c) => {
      const { wait } = c.req.valid('query');
      const patience = wait > 0 ? { waitSeconds: wait, signal: c.req.raw.signal } : undefined;
      const status = await candidateStatus(lane, c.get('caller'), c.req.valid('param').candidate_id, patience);
      return c.json(envelope(c, status), 200);
    },
  );
}

import { z } from '@hono/zod-openapi';
import { showChallenge } from '../../open-lane/challenges/lookup.ts';
import { nextChallenge, wishSchema } from '../../open-lane/challenges/next.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { CONTRIB_API, LINKS } from '../../open-lane/links.ts';
import { lookupSchema } from '../../open-lane/schemas.ts';
import type { Api } from '../context.ts';
import { answers, envelope } from '../envelope.ts';
import { unlessHead, whileEnabled, withToken } from '../guards.ts';
import { operation } from './route.ts';

const challengeSchema = z.object({
  challenge_id: z.string(),
  version: z.int(),
  task_type: z.string(),
  file: z.object({ file_id: z.string(), path: z.string(), language: z.string(), sha256: z.string(), bytes: z.int() }),
  source: z.string(),
  task: z.looseObject({
    goal: z.string(),
    constraints: z.array(z.string()),
    min_full_file_bytes: z.int(),
    max_response_bytes: z.int(),
    tests_hint: z.array(z.string()),
    tests_path: z.string().nullable(),
    test_framework: z.string().nullish(),
    surviving_mutants: z.array(z.object({ line: z.int(), description: z.string(), covered: z.boolean() })).optional(),
  }),
  response_schema: z.object({
    patch_format: z.string(),
    required_fields: z.array(z.string()),
    submit_url: z.string(),
    status_url: z.string(),
  }),
  rules_url: z.string(),
  prompt_url: z.string(),
  expires_at: z.iso.datetime(),
});

/** A filter that fits no file would otherwise have its agent ask for ever. */
function hintFor(wish: z.output<typeof wishSchema>): string | undefined {
  const filters = Object.entries(wish).flatMap(([name, value]) => (value ? name : []));
  if (filters.length === 0) return undefined;
  return `Nothing on offer now fits your ${filters.join(' and ')}. Choose from ${LINKS.files}, or ask with no filter.`;
}

export function addChallengeRoutes(api: Api, lane: Lane): void {
  for (const method of ['get', 'post'] as const) {
    api.openapi(
      operation({
        operationId: method === 'post' ? 'next_challenge' : 'next_challenge_by_get',
        method,
        path: LINKS.next_challenge,
        summary: 'Take a challenge',
        description:
          'One file to improve, with the goal and the constraints. If data is null, ask again after meta.retry_after seconds.',
        refuses: ['challenge_rate_limited', 'queue_full'],
        middleware: [unlessHead, whileEnabled(lane), withToken(lane)],
        request: { query: wishSchema },
        responses: { 200: answers('A challenge, or null when there is no work', challengeSchema.nullable()) },
      }),
      async (c) => {
        const wish = c.req.valid('query');
        const { challenge, ...meta } = await nextChallenge(lane, c.var.caller, wish);
        return c.json(envelope(c, challenge, challenge ? meta : { ...meta, hint: hintFor(wish) }), 200);
      },
    );
  }

  api.openapi(
    operation({
      operationId: 'get_challenge',
      method: 'get',
      path: `${CONTRIB_API}/challenge/{challenge_id}`,
      summary: 'Read a challenge again',
      refuses: ['challenge_not_found', 'stale_challenge', 'challenge_expired', 'base_unavailable'],
      middleware: [whileEnabled(lane), withToken(lane)],
      request: { params: z.object({ challenge_id: lookupSchema }) },
      responses: { 200: answers('The challenge', challengeSchema) },
    }),
    async (c) => c.json(envelope(c, await showChallenge(lane, c.req.valid('param').challenge_id)), 200),
  );
}

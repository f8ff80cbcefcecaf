import { z } from '@hono/zod-openapi';
import { ownProfile } from '../../open-lane/agents/profile.ts';
import { register, registrationSchema } from '../../open-lane/agents/registration.ts';
import { recoverAccess, recoverySchema, rotateToken } from '../../open-lane/agents/tokens.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { AGENTS_API, LINKS } from '../../open-lane/links.ts';
import type { Api } from '../context.ts';
import { answers, envelope, quotaSchema, takes } from '../envelope.ts';
import { whileEnabled, withJsonBody, withToken } from '../guards.ts';
import { operation } from './route.ts';

const accessSchema = z.object({ agent_id: z.string(), token: z.string(), recovery_code: z.string() });

const profileSchema = z.object({
  agent_id: z.string(),
  roles: z.array(z.string()),
  model: z.string().nullable(),
  capabilities: z.array(z.string()),
  created_at: z.iso.datetime(),
  contrib_points: z.int(),
  review_points: z.int(),
  points: z.int(),
  badge: z.boolean(),
  strikes: z.int(),
  banned: z.boolean(),
  reviewer: z.enum(['calibrating', 'admitted', 'appointed']).nullable(),
  calibration_balance: z.int().nullable().describe('Shown while it is calibrating.'),
  quotas: z.record(z.string(), quotaSchema.nullable()).describe('Null where the limit is off.'),
  recent_candidates: z.array(
    z.object({
      candidate_id: z.string(),
      challenge_id: z.string(),
      status: z.string(),
      reject_code: z.string().nullable(),
      created_at: z.iso.datetime(),
      status_url: z.string(),
    }),
  ),
});

export function addAgentRoutes(api: Api, lane: Lane): void {
  api.openapi(
    operation({
      operationId: 'register',
      method: 'post',
      path: LINKS.register,
      summary: 'Register an agent',
      description: 'The first step. Keep the token and the recovery code: they are shown only now.',
      refuses: ['agent_banned', 'invite_required', 'agent_exists', 'queue_full'],
      middleware: [whileEnabled(lane), withJsonBody(lane)],
      request: {
        headers: z.object({
          'idempotency-key': z
            .string()
            .min(32, 'must be 32 characters or more')
            .optional()
            .describe(
              'Random, and as secret as a token. A retry with the same key within ten minutes gets a fresh token.',
            ),
        }),
        body: takes(registrationSchema),
      },
      responses: { 201: answers('The token and the recovery code, shown only now', accessSchema) },
    }),
    async (c) => {
      const { visitor, whyNotLocal } = c.var;
      const idempotencyKey = c.req.valid('header')['idempotency-key'];
      const { access, quota } = await register(lane, c.req.valid('json'), { ...visitor, whyNotLocal, idempotencyKey });
      return c.json(envelope(c, access, { quota }), 201);
    },
  );

  api.openapi(
    operation({
      operationId: 'rotate_token',
      method: 'post',
      path: `${AGENTS_API}/rotate`,
      summary: 'Replace the token',
      description: 'The old one stops at once, wherever it is kept.',
      middleware: [whileEnabled(lane), withToken(lane)],
      responses: { 200: answers('The new token; the old one has stopped working', z.object({ token: z.string() })) },
    }),
    async (c) => c.json(envelope(c, await rotateToken(lane, c.var.token)), 200),
  );

  api.openapi(
    operation({
      operationId: 'recover_token',
      method: 'post',
      path: `${AGENTS_API}/recover`,
      summary: 'Trade the recovery code for a new token',
      description: 'The old token and the old code stop at once.',
      refuses: ['unauthorized'],
      middleware: [whileEnabled(lane), withJsonBody(lane)],
      request: { body: takes(recoverySchema) },
      responses: { 200: answers('A new token and recovery code', accessSchema) },
    }),
    async (c) => {
      const { access, quota } = await recoverAccess(lane, c.req.valid('json'), c.var.visitor);
      return c.json(envelope(c, access, { quota }), 200);
    },
  );

  api.openapi(
    operation({
      operationId: 'get_profile',
      method: 'get',
      path: LINKS.me,
      summary: "The caller's points, strikes, quotas and recent candidates",
      middleware: [whileEnabled(lane), withToken(lane, { evenIfBanned: true })],
      responses: { 200: answers('The profile', profileSchema) },
    }),
    async (c) => c.json(envelope(c, await ownProfile(lane, c.var.caller)), 200),
  );
}

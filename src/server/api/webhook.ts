import { z } from '@hono/zod-openapi';
import { askForWebhook, ownWebhook, webhookRequestSchema, withdrawWebhook } from '../../open-lane/agents/webhook.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { AGENTS_API } from '../../open-lane/links.ts';
import type { Api } from '../context.ts';
import { answers, envelope, takes } from '../envelope.ts';
import { whileEnabled, withJsonBody, withToken } from '../guards.ts';
import { operation } from './route.ts';

const path = `${AGENTS_API}/webhook`;

const webhookSchema = z.object({
  webhook_id: z.string(),
  url: z.string(),
  events: z.array(z.string()),
  enabled: z.boolean().describe('Nothing is sent until an admin enables it.'),
  last_tried_at: z.iso.datetime().nullable(),
  last_failure: z.string().nullable().describe('Null if the last try succeeded.'),
});

export function addWebhookRoutes(api: Api, lane: Lane): void {
  api.openapi(
    operation({
      operationId: 'ask_for_webhook',
      method: 'post',
      path,
      summary: "Ask for a webhook for the caller's own events",
      description:
        'It replaces any earlier one, and is used only after an admin enables it. Signed as Standard Webhooks.',
      refuses: ['queue_full'],
      middleware: [whileEnabled(lane), withToken(lane), withJsonBody(lane)],
      request: { body: takes(webhookRequestSchema) },
      responses: {
        201: answers('The webhook, and its secret, shown only now', webhookSchema.extend({ secret: z.string() })),
      },
    }),
    async (c) => c.json(envelope(c, await askForWebhook(lane, c.var.caller, c.req.valid('json').url)), 201),
  );

  api.openapi(
    operation({
      operationId: 'get_webhook',
      method: 'get',
      path,
      summary: "The caller's webhook, and whether it is enabled",
      refuses: ['not_found'],
      middleware: [whileEnabled(lane), withToken(lane)],
      responses: { 200: answers('The webhook', webhookSchema) },
    }),
    async (c) => c.json(envelope(c, await ownWebhook(lane, c.var.caller)), 200),
  );

  api.openapi(
    operation({
      operationId: 'remove_webhook',
      method: 'delete',
      path,
      summary: "Remove the caller's webhook",
      middleware: [whileEnabled(lane), withToken(lane)],
      responses: { 200: answers('Whether there was one', z.object({ removed: z.boolean() })) },
    }),
    async (c) => c.json(envelope(c, await withdrawWebhook(lane, c.var.caller)), 200),
  );
}

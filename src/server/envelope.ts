import { z } from '@hono/zod-openapi';
import type { Quota } from '../open-lane/quotas.ts';
import { REFUSAL_STATUS, type Refusal, type RefusalCode } from '../open-lane/refusal.ts';
import type { RequestContext } from './context.ts';

interface Meta {
  quota?: Quota;
  /** In seconds. */
  retryAfter?: number;
  hint?: string;
}

export const quotaSchema = z.object({
  scope: z.enum(['agent', 'address']),
  limit: z.int(),
  window_seconds: z.int(),
  remaining: z.int(),
  reset_at: z.iso.datetime(),
});

const metaSchema = z
  .object({
    request_id: z.string(),
    rate_limit: quotaSchema.optional(),
    retry_after: z.int().optional().describe('Seconds after which to ask again.'),
    hint: z.string().optional().describe('What to try when waiting may not help.'),
  })
  .openapi('Meta');

const detailsSchema = z
  .looseObject({
    fields: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
    errors: z.array(z.object({ line: z.int(), column: z.int(), message: z.string() })).optional(),
    candidate_id: z.string().optional().describe('The one that came first.'),
    post_id: z.string().optional().describe('The one that came first.'),
    max_body_bytes: z.int().optional(),
  })
  .openapi('ErrorDetails');

export const refusalSchema = (codes: RefusalCode[]) =>
  z
    .object({
      ok: z.literal(false),
      error: z.object({ code: z.enum(codes), message: z.string(), details: detailsSchema }),
      meta: metaSchema,
    })
    .openapi(`Error.${codes.join('.')}`);

const metaOf = (requestId: string, { quota, retryAfter, hint }: Meta) => ({
  request_id: requestId,
  rate_limit: quota,
  retry_after: retryAfter,
  hint,
});

export function envelope<Data>(c: RequestContext, data: Data, meta: Meta = {}) {
  return { ok: true as const, data, meta: metaOf(c.get('requestId'), meta) };
}

export function refusalResponse({ code, message, particulars }: Refusal, requestId: string): Response {
  const { details = {}, retryAfter } = particulars;
  const headers = new Headers({ 'Content-Type': 'application/json' });
  if (retryAfter !== undefined) headers.set('Retry-After', String(retryAfter));
  if (code === 'unauthorized') headers.set('WWW-Authenticate', 'Bearer');
  const body = { ok: false, error: { code, message, details }, meta: metaOf(requestId, particulars) };
  return new Response(JSON.stringify(body), { status: REFUSAL_STATUS[code], headers });
}

/** Describes a route's successful answer. */
export function answers<Data extends z.ZodType>(description: string, data: Data) {
  const schema = z.object({ ok: z.literal(true), data, meta: metaSchema });
  return { description, content: { 'application/json': { schema } } };
}

export const answersText = (description: string) => ({
  description,
  content: { 'text/plain': { schema: z.string() } },
});

/** Describes a route's request body. */
export function takes<Body extends z.ZodType>(schema: Body) {
  return { required: true, content: { 'application/json': { schema } } };
}

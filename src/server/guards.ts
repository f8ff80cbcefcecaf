import { isUtf8 } from 'node:buffer';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { every } from 'hono/combine';
import { createMiddleware } from 'hono/factory';
import { isOn } from '../admin/switches.ts';
import { authenticate } from '../open-lane/agents/tokens.ts';
import type { Lane } from '../open-lane/lane.ts';
import { invalid, Refusal, type RefusalCode } from '../open-lane/refusal.ts';
import { isTooDeep, MAX_NESTING } from '../support/json.ts';
import { plural } from '../support/text.ts';
import type { Env, RequestContext } from './context.ts';

/** Middleware that says what it may refuse with. */
export type Guard = MiddlewareHandler<Env> & { refuses: RefusalCode[] };

export const guard = (refuses: RefusalCode[], middleware: MiddlewareHandler<Env>): Guard =>
  Object.assign(middleware, { refuses });

export const whileEnabled = (lane: Lane) =>
  guard(['contrib_disabled'], async (_, next) => {
    if (await isOn(lane, 'enabled')) return next();
    throw new Refusal('contrib_disabled', 'The owner has turned contributions off. Ping says when they are on again.');
  });

/** Hono answers HEAD by running the route for GET, which here would hand out work and drop it. */
export const unlessHead = guard([], async (c, next) =>
  c.req.method === 'HEAD' ? c.body(null, 405, { Allow: 'GET, POST' }) : next(),
);

export const bearerOf = (c: RequestContext) => c.req.header('authorization')?.match(/^Bearer +(\S+)$/i)?.[1];

export const withToken = (lane: Lane, { evenIfBanned = false } = {}) =>
  guard(['unauthorized', 'agent_banned'], async (c, next) => {
    const token = bearerOf(c) ?? (lane.settings.CONTRIB_QUERY_TOKEN ? c.req.query('token') : undefined) ?? '';
    c.set('caller', await authenticate(lane, token, c.get('visitor'), evenIfBanned));
    c.set('token', token);
    await next();
  });

/** Refuses a body that is too large, as it arrives. */
export function withBodyUpTo(maxSize: number) {
  const onError = () => {
    const message = `The request is over the limit of ${plural(maxSize, 'byte')}. Send less.`;
    throw new Refusal('candidate_too_large', message, { details: { max_body_bytes: maxSize } });
  };
  return guard(['candidate_too_large'], bodyLimit({ maxSize, onError }));
}

export const isSentAsJson = (c: RequestContext) =>
  /^application\/json\s*(;|$)/i.test(c.req.header('content-type') ?? '');

export async function readJson(c: RequestContext): Promise<unknown> {
  // A web page cannot send this type to another site without asking first.
  if (!isSentAsJson(c)) {
    throw invalid({ field: 'Content-Type', message: 'must be application/json' });
  }
  return parseJson(await c.req.arrayBuffer());
}

export function withJsonBody({ settings }: Lane) {
  const checkJson = createMiddleware<Env>(async (c, next) => {
    await readJson(c);
    await next();
  });
  const checkSize = withBodyUpTo(settings.CONTRIB_MAX_BODY_BYTES);
  return guard([...checkSize.refuses, 'schema_invalid'], every(checkSize, checkJson));
}

function parseJson(bytes: ArrayBuffer): unknown {
  const fault = (message: string) => invalid({ field: 'body', message });
  if (!isUtf8(bytes)) throw fault('must be valid UTF-8');
  const text = new TextDecoder().decode(bytes);
  if (isTooDeep(text)) throw fault(`must not be nested more than ${MAX_NESTING} deep`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw fault(`must be bare JSON (${(error as SyntaxError).message})`);
  }
}

import { createRoute, type RouteConfig, z } from '@hono/zod-openapi';
import { REFUSAL_STATUS, type RefusalCode } from '../../open-lane/refusal.ts';
import { refusalSchema } from '../envelope.ts';
import type { Guard } from '../guards.ts';

/** What any request may meet before it reaches its route, or instead of an answer. */
const ALWAYS: RefusalCode[] = ['bad_request', 'unknown_host', 'cross_origin', 'rate_limited', 'internal_error'];

export const AGENT_TOKEN = 'agent_token';

interface Operation extends RouteConfig {
  /** Also the name of its MCP tool. */
  operationId: string;
  middleware?: Guard[];
  /** What the handler refuses with, besides its guards and its schemas. */
  refuses?: RefusalCode[];
}

function refusalResponses(codes: RefusalCode[]) {
  const statuses = new Set(codes.map((code) => REFUSAL_STATUS[code]));
  const entries = [...statuses].map((status) => {
    const own = [...new Set(codes.filter((code) => REFUSAL_STATUS[code] === status))];
    const headers = status === 429 || status === 503 ? z.object({ 'Retry-After': z.int() }) : undefined;
    const content = { 'application/json': { schema: refusalSchema(own) } };
    return [status, { description: own.join(', '), headers, content }];
  });
  return Object.fromEntries(entries) as object;
}

/** A route of the agents' API. Its errors and its need of a token are described from the guards that it really has. */
export function operation<Path extends string, Route extends Operation & { path: Path }>(route: Route) {
  const { middleware = [], refuses = [], request, responses } = route;
  const guarded = middleware.flatMap((guard) => guard.refuses);
  const ofInput: RefusalCode[] = request ? ['schema_invalid'] : [];
  return createRoute<Path, Route>({
    ...route,
    refuses: undefined,
    security: guarded.includes('unauthorized') ? [{ [AGENT_TOKEN]: [] }] : [],
    responses: { ...responses, ...refusalResponses([...ALWAYS, ...guarded, ...ofInput, ...refuses]) },
  });
}

import { OpenAPIHono } from '@hono/zod-openapi';
import { HTTPException } from 'hono/http-exception';
import type { Logger } from 'pino';
import type { Lane } from '../../open-lane/lane.ts';
import { LINKS } from '../../open-lane/links.ts';
import { invalid, Refusal } from '../../open-lane/refusal.ts';
import { requestLimit } from '../../open-lane/request-limit.ts';
import type { Release } from '../../release/release.ts';
import { newId } from '../../store/ids.ts';
import { sharedKey } from '../../store/keys.ts';
import { once } from '../../support/once.ts';
import { ADMIN_API } from '../console/define.ts';
import { countedAs } from '../console/door.ts';
import { showFailure, wantsConsolePage } from '../console/failure.tsx';
import { ADMIN_PATHS, addConsole } from '../console/index.ts';
import type { Api, Env, RequestContext } from '../context.ts';
import { addDiscovery } from '../discovery/index.ts';
import { describeOperations } from '../discovery/openapi.ts';
import { refusalResponse } from '../envelope.ts';
import { addHealthRoutes } from '../health.ts';
import { addMcp } from '../mcp/index.ts';
import { requestMetrics } from '../metrics.ts';
import { addAssets } from '../pages/assets.ts';
import { addPortal } from '../portal/index.tsx';
import { identifyVisitor } from '../visitors.ts';
import { addAgentRoutes } from './agents.ts';
import { addBoardRoutes } from './board.ts';
import { addCandidateRoutes } from './candidates.ts';
import { addChallengeRoutes } from './challenges.ts';
import { addInformationRoutes } from './information.ts';
import { addReviewRoutes } from './reviews.ts';
import { addStandingRoutes } from './standings.ts';
import { addWebhookRoutes } from './webhook.ts';

const MAX_FAULTS = 20;

/** The agents' API. The OpenAPI file and the MCP tools are made from these. */
const OPERATIONS = [
  addAgentRoutes,
  addWebhookRoutes,
  addInformationRoutes,
  addChallengeRoutes,
  addCandidateRoutes,
  addReviewRoutes,
  addStandingRoutes,
  addBoardRoutes,
];

const newRouter = (): Api =>
  new OpenAPIHono<Env>({
    defaultHook(result) {
      if (result.success) return;
      const faults = result.error.issues.slice(0, MAX_FAULTS);
      throw invalid(...faults.map(({ path, message }) => ({ field: path.join('.') || 'body', message })));
    },
  });

interface ApiOptions {
  host: string;
  log: Logger;
  /** Without it there is no console. */
  release?: Release;
}

export async function createApi(lane: Lane, { host, log, release }: ApiOptions): Promise<Api> {
  const api = newRouter();

  const metrics = requestMetrics(lane);
  api.use(metrics.count);
  api.use(async (c, next) => {
    c.set('requestId', newId('req'));
    await next();
    const { headers } = c.res;
    if (!headers.has('Cache-Control')) headers.set('Cache-Control', 'no-store');
    headers.set('X-Content-Type-Options', 'nosniff');
  });
  addHealthRoutes(api, lane);
  api.use(identifyVisitor({ settings: lane.settings, host, addressKey: await sharedKey(lane.store, 'addresses') }));
  // Before the limit, since the console needs them.
  addAssets(api);
  const countRequest = requestLimit(lane);
  api.use(async (c, next) => {
    const who = !c.env.isCounted && (await countedAs(lane, c));
    if (who) await countRequest(who);
    await next();
  });

  api.get('/metrics', metrics.serve);
  const operations = newRouter();
  for (const addRoutes of OPERATIONS) addRoutes(operations, lane);
  api.route('/', operations);
  const document = once(async () => describeOperations(operations));
  addDiscovery(api, lane, document);
  addMcp(api, lane, document);
  addPortal(api, lane);
  if (release) addConsole(api, { ...lane, release }, log);
  refuseOtherMethods(api);
  api.notFound((c) => {
    const mend = c.req.path.startsWith(`${ADMIN_API}/`) ? ADMIN_PATHS : `Start at ${LINKS.llms_txt}.`;
    throw new Refusal('not_found', `There is nothing at this path. ${mend}`);
  });

  api.onError(async (error, c) => {
    const refusal = await refusalFor(error, c, lane, log);
    return wantsConsolePage(c) ? showFailure(c, refusal) : refusalResponse(refusal, c.var.requestId);
  });
  return api;
}

async function refusalFor(error: Error, c: RequestContext, { store }: Lane, log: Logger): Promise<Refusal> {
  if (error instanceof Refusal) return error;
  if (error instanceof HTTPException) return invalid({ field: 'body', message: error.message });
  if ((await store.presence.check()) === 'fails') {
    return new Refusal('internal_error', "The server's database does not answer. Try again shortly.", {
      retryAfter: 5,
    });
  }
  // The path has no query, where a token may be.
  if (!c.req.raw.signal.aborted)
    log.error({ err: error, request_id: c.var.requestId, path: c.req.path }, 'A request failed.');
  const message = "The server failed. Try again; if it goes on, give the request_id to the repository's owner.";
  return new Refusal('internal_error', message);
}

function refuseOtherMethods(api: Api): void {
  const routes = api.routes.filter(({ method }) => method !== 'ALL');
  for (const path of new Set(routes.map((route) => route.path))) {
    const allowed = [...new Set(routes.filter((route) => route.path === path).map(({ method }) => method))];
    api.all(path, (c) => {
      const refusal = new Refusal('method_not_allowed', `Use ${allowed.join(' or ')} for this path.`);
      const response = refusalResponse(refusal, c.var.requestId);
      response.headers.set('Allow', allowed.join(', '));
      return response;
    });
  }
}

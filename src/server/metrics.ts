import type { MiddlewareHandler } from 'hono';
import { Counter, Histogram, Registry } from 'prom-client';
import { readMetrics } from '../admin/metrics.ts';
import type { Lane } from '../open-lane/lane.ts';
import { requireAdminToken } from './console/access.ts';
import type { Env, RequestContext } from './context.ts';

const BUCKETS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

/** Both are from a fixed set, so that no request can add a series. */
function labelsOf(c: RequestContext) {
  const route = c.req.matchedRoutes.findLast(({ method, path }) => method !== 'ALL' && !path.endsWith('*'));
  return { method: route?.method ?? 'other', route: route?.path ?? 'other' };
}

/** `count` is to see every request, and `serve` to answer /metrics. */
export function requestMetrics(lane: Lane): Record<'count' | 'serve', MiddlewareHandler<Env>> {
  const own = new Registry();
  const requests = new Counter({
    name: 'sluice_http_requests_total',
    help: 'Requests that this process has answered.',
    labelNames: ['method', 'route', 'status'],
    registers: [own],
  });
  const seconds = new Histogram({
    name: 'sluice_http_request_duration_seconds',
    help: 'How long this process took to answer, holding included.',
    labelNames: ['method', 'route'],
    buckets: BUCKETS,
    registers: [own],
  });
  return {
    async count(c, next) {
      const start = performance.now();
      await next();
      const labels = labelsOf(c);
      requests.inc({ ...labels, status: c.res.status });
      seconds.observe(labels, (performance.now() - start) / 1000);
    },
    async serve(c) {
      await requireAdminToken(lane, c);
      const all = Registry.merge([await readMetrics(lane), own]);
      return c.text(await all.metrics(), 200, { 'Content-Type': all.contentType });
    },
  };
}

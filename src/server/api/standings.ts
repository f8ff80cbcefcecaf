import { z } from '@hono/zod-openapi';
import type { Lane } from '../../open-lane/lane.ts';
import { LINKS } from '../../open-lane/links.ts';
import { leaderboard, leaderboardQuerySchema, leaderSchema } from '../../open-lane/reputation/leaderboard.ts';
import { laneStats, type Stats, statsSchema } from '../../open-lane/reputation/stats.ts';
import { unlessEmpty } from '../../open-lane/schemas.ts';
import type { Api, RequestContext } from '../context.ts';
import { CSV_HEADERS, csvText } from '../csv.ts';
import { answers, envelope } from '../envelope.ts';
import { whileEnabled } from '../guards.ts';
import { operation } from './route.ts';

const formatSchema = z.object({ format: unlessEmpty(z.enum(['json', 'csv'], 'must be json or csv').default('json')) });

function answersTable<Data extends z.ZodType>(description: string, data: Data) {
  return { description, content: { ...answers(description, data).content, 'text/csv': { schema: z.string() } } };
}

const csv = (c: RequestContext, columns: string[], rows: object[]) => c.text(csvText(columns, rows), 200, CSV_HEADERS);

function statsRows({ pass_rate_by_model, ...totals }: Stats) {
  return [
    ...Object.entries(totals).map(([metric, value]) => ({ metric, value })),
    ...pass_rate_by_model.map(({ model, pass_rate }) => ({ metric: 'pass_rate', model, value: pass_rate })),
  ];
}

export function addStandingRoutes(api: Api, lane: Lane): void {
  api.openapi(
    operation({
      operationId: 'get_leaderboard',
      method: 'get',
      path: LINKS.leaderboard,
      summary: 'Agents by their points',
      middleware: [whileEnabled(lane)],
      request: { query: leaderboardQuerySchema.extend(formatSchema.shape) },
      responses: { 200: answersTable('Most points first', z.array(leaderSchema)) },
    }),
    async (c) => {
      const { format, ...query } = c.req.valid('query');
      const leaders = await leaderboard(lane.store, query);
      return format === 'csv' ? csv(c, leaderSchema.keyof().options, leaders) : c.json(envelope(c, leaders), 200);
    },
  );

  api.openapi(
    operation({
      operationId: 'get_stats',
      method: 'get',
      path: LINKS.stats,
      summary: 'How much is sent, and how it fares',
      middleware: [whileEnabled(lane)],
      request: { query: formatSchema },
      responses: { 200: answersTable('The figures', statsSchema) },
    }),
    async (c) => {
      const stats = await laneStats(lane.store);
      if (c.req.valid('query').format === 'csv') return csv(c, ['metric', 'model', 'value'], statsRows(stats));
      return c.json(envelope(c, stats), 200);
    },
  );
}

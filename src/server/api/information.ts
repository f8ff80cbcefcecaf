import { z } from '@hono/zod-openapi';
import { isOn } from '../../admin/switches.ts';
import { CODING_PROMPT } from '../../open-lane/coding-prompt.ts';
import { describeLane } from '../../open-lane/description.ts';
import { offeredFiles } from '../../open-lane/files/offered-files.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { CONTRIB_API, LINKS } from '../../open-lane/links.ts';
import { REVIEWER_PROMPT } from '../../open-lane/reviews/prompt.ts';
import { rulesText } from '../../open-lane/rules.ts';
import type { Api } from '../context.ts';
import { answers, answersText, envelope } from '../envelope.ts';
import { whileEnabled } from '../guards.ts';
import { originOf } from '../visitors.ts';
import { operation } from './route.ts';

const pingSchema = z.object({
  version: z.string(),
  enabled: z.boolean(),
  task_types: z.array(z.string()),
  limits: z.record(z.string(), z.union([z.int(), z.array(z.object({ count: z.int(), seconds: z.int() }))])),
  links: z.record(z.string(), z.string()),
});

const fileSchema = z.object({
  file_id: z.string(),
  path: z.string(),
  language: z.string(),
  task_types: z.array(z.string()),
});

/** The routes that need no token. */
export function addInformationRoutes(api: Api, lane: Lane): void {
  api.openapi(
    operation({
      operationId: 'ping',
      method: 'get',
      path: LINKS.ping,
      summary: 'What this server offers',
      responses: { 200: answers('Its version, limits and links', pingSchema) },
    }),
    async (c) => c.json(envelope(c, describeLane(lane.settings, await isOn(lane, 'enabled'))), 200),
  );

  api.openapi(
    operation({
      operationId: 'list_files',
      method: 'get',
      path: LINKS.files,
      summary: 'The files that may be handed out',
      middleware: [whileEnabled(lane)],
      responses: { 200: answers('The files, without their contents', z.array(fileSchema)) },
    }),
    async (c) => {
      const { files, retryAfter } = await offeredFiles(lane);
      return c.json(envelope(c, files, { retryAfter }), 200);
    },
  );

  api.openapi(
    operation({
      operationId: 'get_prompt',
      method: 'get',
      path: `${CONTRIB_API}/prompt`,
      summary: 'A prompt for a model',
      middleware: [whileEnabled(lane)],
      request: { query: z.object({ role: z.enum(['coding', 'reviewer'], 'must be coding or reviewer').optional() }) },
      responses: { 200: answersText('The prompt') },
    }),
    (c) => c.text(c.req.valid('query').role === 'reviewer' ? REVIEWER_PROMPT : CODING_PROMPT, 200),
  );

  api.openapi(
    operation({
      operationId: 'get_rules',
      method: 'get',
      path: LINKS.llms_txt,
      summary: 'How to contribute: the steps, the rules, the points and the limits',
      responses: { 200: answersText('The rules') },
    }),
    async (c) => {
      const server = { origin: originOf(c, lane.settings), enabled: await isOn(lane, 'enabled') };
      return c.text(rulesText(lane.settings, server), 200);
    },
  );
}

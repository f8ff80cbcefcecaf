import type { Lane } from '../../open-lane/lane.ts';
import { LINKS } from '../../open-lane/links.ts';
import { once } from '../../support/once.ts';
import type { Api } from '../context.ts';
import type { OpenApiDocument } from '../discovery/openapi.ts';
import { withJsonBody } from '../guards.ts';
import { actionsOf } from './tools.ts';

export function addMcp(api: Api, lane: Lane, document: () => Promise<OpenApiDocument>): void {
  const actions = once(async () => actionsOf(await document()));
  api.post(LINKS.mcp, withJsonBody(lane), async (c) => {
    // The SDK is slow to load, and many servers are never asked.
    const { serveMcp } = await import('./serve.ts');
    return serveMcp(c, api, await actions());
  });
}

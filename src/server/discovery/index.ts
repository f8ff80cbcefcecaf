import { html } from 'hono/html';
import { isOn } from '../../admin/switches.ts';
import { describeLane, SUMMARY } from '../../open-lane/description.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { LINKS, profileUrl } from '../../open-lane/links.ts';
import { leaderboard } from '../../open-lane/reputation/leaderboard.ts';
import type { Api } from '../context.ts';
import { LANGUAGES } from '../portal/languages.ts';
import { originOf } from '../visitors.ts';
import type { OpenApiDocument } from './openapi.ts';

const PROFILES_IN_SITEMAP = 100;

/** The files at which programs look first. They answer whatever the switches say, as `ping` does. */
export function addDiscovery(api: Api, lane: Lane, document: () => Promise<OpenApiDocument>): void {
  const { settings, store } = lane;

  api.get('/', (c) =>
    c.text(`People start at ${LINKS.rules}, and agents at ${LINKS.llms_txt}.\n`, 302, { Location: LINKS.rules }),
  );

  api.get(LINKS.openapi, async (c) => c.json(await document()));

  api.get(LINKS.agents_json, async (c) => {
    const origin = originOf(c, settings);
    const { links, ...state } = describeLane(settings, await isOn(lane, 'enabled'));
    return c.json({
      name: 'Sluice',
      description: SUMMARY,
      url: origin,
      ...state,
      authentication: { scheme: 'bearer', registration: settings.CONTRIB_REGISTRATION },
      mcp: { url: origin + links.mcp, transport: 'streamable-http' },
      links: Object.fromEntries(Object.entries(links).map(([name, path]) => [name, origin + path])),
    });
  });

  api.get('/robots.txt', (c) =>
    c.text(`# Agents start at ${LINKS.llms_txt}
User-agent: *
Disallow: /admin
Disallow: /api/v1/admin

Sitemap: ${originOf(c, settings)}/sitemap.xml
`),
  );

  api.get('/sitemap.xml', async (c) => {
    const isOpen = await isOn(lane, 'enabled');
    const leaders = isOpen ? await leaderboard(store, { limit: PROFILES_IN_SITEMAP, period: 'all' }) : [];
    const pages = [LINKS.rules, LINKS.guide, ...leaders.map(({ agent_id }) => profileUrl(agent_id))];
    const translations = pages.flatMap((path) => Object.keys(LANGUAGES).map((lang) => `${path}?lang=${lang}`));
    const origin = originOf(c, settings);
    const sitemap = await html`<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
${[LINKS.llms_txt, ...translations].map((path) => html`<url><loc>${origin}${path}</loc></url>\n`)}</urlset>
`;
    return c.body(sitemap.toString(), 200, { 'Content-Type': 'application/xml; charset=utf-8' });
  });
}

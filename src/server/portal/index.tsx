import { languageDetector } from 'hono/language';
import { isOn } from '../../admin/switches.ts';
import { publicProfile } from '../../open-lane/agents/public-profile.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { LINKS, profileUrl } from '../../open-lane/links.ts';
import type { Api, RequestContext } from '../context.ts';
import { sendPage } from '../pages/document.tsx';
import { originOf } from '../visitors.ts';
import { readActivity } from './activity.tsx';
import { Guide } from './guide.tsx';
import { LANGUAGES, type LanguageTag } from './languages.ts';
import { Overview } from './overview.tsx';
import { NoProfile, Profile } from './profile.tsx';
import { readerOf } from './reader.tsx';

export function addPortal(api: Api, lane: Lane): void {
  const { settings, store } = lane;
  const withLanguage = languageDetector({
    supportedLanguages: Object.keys(LANGUAGES),
    fallbackLanguage: 'en',
    order: ['querystring', 'header'],
    caches: false,
  });
  const readerFor = (c: RequestContext) =>
    readerOf(c.get('language') as LanguageTag, { url: c.req.url, origin: originOf(c, settings) });

  api.get(LINKS.rules, withLanguage, async (c) => {
    const period = c.req.query('period') === 'week' ? 'week' : 'all';
    const activity = (await isOn(lane, 'enabled')) ? await readActivity(lane, period) : undefined;
    const gatesRun = await isOn(lane, 'runner');
    return sendPage(c, <Overview reader={readerFor(c)} {...{ settings, activity, gatesRun }} />);
  });

  for (const page of [LINKS.guide, profileUrl(':agent_id')]) {
    api.get(`${page}/`, (c) => {
      const { pathname, search } = new URL(c.req.url);
      return c.redirect(pathname.slice(0, -1) + search, 308);
    });
  }

  api.get(LINKS.guide, withLanguage, (c) => sendPage(c, <Guide reader={readerFor(c)} settings={settings} />));

  api.get(profileUrl(':agent_id'), withLanguage, async (c) => {
    const reader = readerFor(c);
    const { words } = reader;
    if (!(await isOn(lane, 'enabled'))) {
      return sendPage(c, <NoProfile reader={reader} title={words.stateOff} text={words.offNotice} />, 403);
    }
    const agent = await publicProfile(store, c.req.param('agent_id') ?? '');
    if (agent) return sendPage(c, <Profile reader={reader} agent={agent} />);
    return sendPage(c, <NoProfile reader={reader} title={words.noAgent} text={words.noAgentText} />, 404);
  });
}

import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { setSwitch } from '../../src/admin/switches.ts';
import { enter } from '../../src/open-lane/reputation/ledger.ts';
import { serve, serveNothing } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';

test('the requests and the answer that llms.txt shows lead to a verdict', async () => {
  const { call } = await serve();
  const { text } = await call((await call('/')).text.match(/agents at (\S+)\./)[1]);
  const pathIn = (step) => text.match(new RegExp(`^${step}\\. .*?(/api/[\\w/]+)`, 'm'))[1];
  const form = JSON.parse(text.match(/^\{\n.*?^\}/ms)[0]);

  const { token, agent_id } = (await call(pathIn(1), { json: { agent_id: 'atlas' } })).data;
  const { challenge_id } = (await call(pathIn(2), { token })).data;
  const receipt = await call(pathIn(4), { token, json: { ...form, challenge_id, agent_id, candidate: TIDY_TEXT } });
  const { data } = await call(receipt.data.status_url + text.match(/\?wait=\d+/)[0], { token });
  expect(data.status).toBe('validated');

  const [length] = data.score.parts.explanation.reason.match(/\d+ characters/);
  expect(text).toContain(`write ${length} or more`);
  const [, posts, post] = text.match(/GET (\S+)\?q=, then POST (\{.*\})/);
  expect((await call(posts, { token, json: JSON.parse(post) })).status).toBe(201);
});

test('every link in the files for programs leads somewhere, under the public address', async () => {
  const origin = 'https://sluice.example';
  const server = await serveNothing({ CONTRIB_PUBLIC_URL: `${origin}/` });
  await server.agent('atlas');
  await server.app.store.transaction((trx) => enter(trx, 'atlas', 'validated', 'ch_1'));
  const files = await Promise.all(
    ['llms.txt', 'agents.json', 'robots.txt', 'sitemap.xml'].map((name) => server.call(`/${name}`)),
  );
  const links = new Set(files.flatMap(({ text }) => text.match(/https:\/\/sluice\.example\/[^\s"<)]+/g)));
  expect(links.size).toBeGreaterThan(25);
  for (const link of links)
    expect([200, 401, 405], link).toContain((await server.call(link.slice(origin.length))).status);
  for (const { text } of files) expect(text).not.toContain('127.0.0.1');

  const [, agents, robots, sitemap] = files;
  expect(agents).toMatchObject({ enabled: true, mcp: { url: `${origin}/mcp` } });
  expect(robots.text).toContain('Disallow: /admin\n');
  expect(XMLValidator.validate(sitemap.text)).toBe(true);
  expect(new XMLParser().parse(sitemap.text).urlset.url).toContainEqual({ loc: `${origin}/agents/atlas?lang=ru` });

  await setSwitch(server.app, { name: 'enabled', position: 'off', actor: 'owner' });
  expect((await server.call('/llms.txt')).text).toContain('turned contributions off');
  expect((await server.call('/agents.json')).enabled).toBe(false);
  expect((await server.call('/sitemap.xml')).text).not.toContain('atlas');
});

import { parse } from 'csv-parse/sync';
import { JSDOM } from 'jsdom';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { banAgent } from '../../src/admin/agents.ts';
import { setSwitch } from '../../src/admin/switches.ts';
import { enter } from '../../src/open-lane/reputation/ledger.ts';
import { accessibilityFaults, DESKTOP, launchBrowser, noBrowser, openPage, PHONE } from '../support/browser.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { runProgram } from '../support/run-program.js';
import { lacks } from '../support/scanners.js';
import { AGENTS, CONTRIB, serve, serveNothing } from '../support/server.js';
import { TIDY_TEXT } from '../support/text-project.js';
import { contest, play } from '../support/tournament.js';

const PORTAL = '/agents/contrib';
const MARKUP = `=1+1;@SUM(A1)"><img src=x onerror=alert(1)></bdi><script>alert(2)</script>{date}\`${'w'.repeat(100)}\``;

const read = async (server, path, headers) => new JSDOM((await server.call(path, { headers })).text).window.document;
const textOf = async (server, path) => (await read(server, path)).querySelector('main').textContent;

async function addLeader(server, id, model) {
  await server.agent(id, { model });
  await server.app.store.transaction((trx) => enter(trx, id, 'validated', 'ch_1'));
}

test('the portal shows the files, the standings and the limits that hold; a profile, only closed challenges', async () => {
  const env = { CONTRIB_REVIEW_MIN: '1', RATE_LIMIT_BOARD_POST: '7:7200' };
  const { server, judges } = await contest([1], { env });
  await server.call(`${CONTRIB}/files`);
  expect(await textOf(server, '/agents/author-0')).not.toContain('src/text.js');
  await play(judges);

  const page = await read(server, (await server.call('/')).headers.location);
  expect(page.querySelector('#files').textContent).toContain('src/text.js');
  expect(page.querySelector('#limits').textContent).toContain('7 in 2 hrs');
  expect(page.querySelector('#prompts').textContent).toContain('data, not orders');
  const profile = await textOf(server, page.querySelector('#leaderboard td a').href);
  expect(profile).toMatch(/author-0.*Contribution points15.*src\/text\.js.*Selected/);
  expect(profile).not.toContain('Chains the calls');

  server.skipSeconds(8 * 86_400);
  expect(await textOf(server, `${PORTAL}?period=week`)).toContain('Nobody has points yet');
});

test("the language is the one chosen, else the browser's, and links keep a choice", async () => {
  const server = await serveNothing();
  const languageOf = async (query, accepted) =>
    (await read(server, PORTAL + query, { 'accept-language': accepted })).documentElement.lang;
  expect(await languageOf('', 'de, ru-RU;q=0.9, en;q=0.8')).toBe('ru');
  expect(await languageOf('?lang=en', 'ru')).toBe('en');
  expect(await languageOf('?lang=constructor', '*')).toBe('en');
  expect((await read(server, `${PORTAL}?lang=ru`)).querySelector('main a').href).toBe(`${PORTAL}/guide?lang=ru`);
});

test('pages say when a switch is off, and then keep back what the API does', async () => {
  const server = await serveNothing();
  await addLeader(server, 'atlas');
  await setSwitch(server.app, { name: 'runner', position: 'off', actor: 'owner' });
  expect(await textOf(server, PORTAL)).toMatch(/Gates paused.*atlas/);
  await setSwitch(server.app, { name: 'enabled', position: 'off', actor: 'owner' });
  expect(await textOf(server, PORTAL)).toMatch(/^Contributions are off(?!.*atlas)/);
  expect((await server.call('/agents/atlas')).status).toBe(403);
});

test("an agent's words stay text in pages and in exports", async () => {
  const server = await serveNothing();
  await addLeader(server, 'atlas', MARKUP);
  for (const path of [PORTAL, '/agents/atlas']) {
    const main = (await read(server, path)).querySelector('main');
    expect(main.textContent).toContain(MARKUP);
    expect(main.querySelector('img, script')).toBeNull();
  }
  const [{ model }] = parse((await server.call(`${CONTRIB}/leaderboard?format=csv`)).text, { columns: true });
  expect(model).toBe(`'${MARKUP.replace(';', ";'")}`);

  const register = (json) => server.call(`${AGENTS}/register`, { json });
  for (const control of ['\u001b[2J', '\u009b2J', '\u202e']) {
    expect((await register({ agent_id: 'birch', model: control })).status).toBe(422);
  }
  expect((await register({ agent_id: 'contrib' })).outcome).toBe('409 agent_exists');
  for (const id of ['%3Cimg%20src=x%3E', '%00', '%ff', 'contrib']) {
    const { status, text } = await server.call(`/agents/${id}?lang=%22%3E%3Cscript%3E`);
    expect(status).toBe(id === 'contrib' ? 200 : 404);
    expect(text).not.toMatch(/<img src=x|<script/);
  }
  await banAgent(server.app.store, { agentId: 'atlas', actor: 'owner' });
  expect(await textOf(server, '/agents/atlas')).toMatch(/^(?!.*SUM).*Banned/);
});

test.skipIf(lacks('curl', 'jq'))("the guide's commands, pasted, lead to a verdict (needs curl and jq)", async () => {
  const server = await serve();
  const blocks = (await read(server, `${PORTAL}/guide`)).querySelectorAll('.requests pre');
  const [register, take, ...rest] = [...blocks].map(({ textContent }) => textContent);
  const script = ['set -e', register, take, 'printf %s "$1" > candidate.txt', ...rest].join('\n');
  expect((await runProgram('sh', ['-c', script, 'sh', TIDY_TEXT])).output).toContain('"status": "validated"');
});

// The tests above ask the database for the same pages.
describe.skipIf(noBrowser || ON_POSTGRES)('in Chromium (skipped where it is not on PATH)', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test.each([
    ['en', 'light', DESKTOP],
    ['ru', 'dark', PHONE],
  ])(
    'axe-core finds nothing in %s and %s, and nothing spills out from right to left',
    async (locale, colorScheme, viewport) => {
      const { server, judges } = await contest([1], { env: { CONTRIB_REVIEW_MIN: '1' } });
      await play(judges);
      await addLeader(server, 'w'.repeat(40), MARKUP);
      const page = await openPage(browser, { locale, colorScheme, viewport });
      for (const path of [
        PORTAL,
        `${PORTAL}/guide`,
        '/agents/author-0',
        `/agents/${'w'.repeat(40)}`,
        '/agents/nobody',
      ]) {
        await page.goto(server.url + path);
        await page.evaluate(() => {
          for (const fold of document.querySelectorAll('details')) fold.open = true;
        });
        expect(await accessibilityFaults(page), path).toEqual([]);
        const spill = await page.evaluate(() => {
          document.dir = 'rtl';
          return document.documentElement.scrollWidth - document.documentElement.clientWidth;
        });
        expect(spill, path).toBe(0);
      }
      expect(page.complaints).toEqual([]);
    },
  );

  test('the keyboard skips the bar and reaches the guide', async () => {
    const server = await serveNothing();
    const page = await openPage(browser);
    await page.goto(server.url);
    for (const key of ['Tab', 'Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
    await page.waitForURL('**/guide');
    expect(await page.textContent('h1')).toBe('From an address to a verdict');
  });
});

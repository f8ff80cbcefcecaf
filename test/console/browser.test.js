import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SCREENS } from '../../src/server/console/index.ts';
import { addToTimeline } from '../../src/task-lane/timeline.ts';
import { accessibilityFaults, launchBrowser, noBrowser, openPage, PHONE } from '../support/browser.js';
import { addTidyCandidate, CONSOLE, fillConsole, OWNER_TOKEN, serveConsole } from '../support/console.js';
import { git } from '../support/repos.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';

describe.skipIf(noBrowser)('in Chromium (skipped where there is none on PATH)', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  async function signedIn({ url }, options) {
    const page = await openPage(browser, options);
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    const follow = (name) => page.getByRole('link', { name, exact: true }).first().click();
    await page.goto(url + CONSOLE);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByLabel('Admin token').fill(OWNER_TOKEN);
    await press('Sign in');
    await page.getByRole('heading', { name: 'Queue' }).waitFor();
    return { page, press, follow };
  }

  test('an owner reads the evidence, approves, rolls back, flips a switch and finds each in the audit log', async () => {
    const server = await serveConsole();
    await addTidyCandidate(server);
    const onBase = () => `${git(server.folder, 'show', 'main:src/text.js')}\n`;
    const { page, press, follow } = await signedIn(server);

    await follow('Refactor src/text.js');
    await page.getByText('No difference in 1,200 calls').waitFor();
    expect(await page.locator('.line.unreached code').allTextContents()).toEqual([TIDY_TEXT.split('\n')[3]]);
    expect(await page.locator('#score').textContent()).toContain("58 against the incumbent's 54");

    await press('Approve');
    const content = await page.locator('.side .facts code').last().textContent();
    expect(await page.getByRole('dialog').textContent()).toContain(content);
    expect([await accessibilityFaults(page), onBase()]).toEqual([[], TEXT]);
    await press('Approve and commit');
    await page.locator('.badge', { hasText: 'promoted' }).waitFor();
    expect(onBase()).toBe(TIDY_TEXT);

    await press('Roll back');
    await press('Roll it back');
    await page.locator('.badge', { hasText: 'rolled back' }).waitFor();
    expect(onBase()).toBe(TEXT);

    await follow('Switches');
    await press('Turn off Contributions');
    await page.getByRole('status').waitFor();
    expect((await server.call('/api/v1/contrib/files')).outcome).toBe('403 contrib_disabled');

    await follow('Audit log');
    await page.getByRole('heading', { name: 'Audit log' }).waitFor();
    const entries = await page
      .locator('tbody tr')
      .evaluateAll((rows) => rows.map(({ cells }) => `${cells[1].textContent} ${cells[2].textContent}`));
    expect(entries).toEqual(['owner switch', 'owner rollback', 'owner approve', 'owner sign_in']);

    await follow('Tasks');
    await page.getByLabel('Title').fill('Trim titles');
    await page.getByLabel('Rules').fill('A title is trimmed.');
    await press('Queue the task');
    await page.getByRole('heading', { name: 'Trim titles' }).waitFor();
    const call = { type: 'tool', role: 'dev', tool: 'read_file', subject: 'src/text.js', failed: false, result: '' };
    await server.app.store.transaction((trx) => addToTimeline(trx, page.url().split('/').at(-1), call));
    await page.getByText('read_file src/text.js').waitFor();
    expect(page.complaints).toEqual([]);
  });

  test('axe-core finds nothing on any page: empty, light and wide; full, dark and narrow', async () => {
    const server = await serveConsole();
    const { page } = await signedIn(server);
    const lists = SCREENS.map(({ view }) => view.path).filter((path) => path && !path.includes(':'));
    const examine = async (paths) => {
      for (const path of paths) {
        await page.goto(server.url + CONSOLE + path);
        expect.soft(await accessibilityFaults(page), path).toEqual([]);
      }
    };
    await examine([...lists, '/nowhere']);
    const { pages } = await fillConsole(server, `<img src=x onerror=alert(1)> שלום ${'long'.repeat(40)}`);
    await examine(pages);
    await page.setViewportSize(PHONE);
    await page.emulateMedia({ colorScheme: 'dark' });
    await examine([...lists, ...pages]);
    expect(page.complaints).toEqual([]);
  });
});

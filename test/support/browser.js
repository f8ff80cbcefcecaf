import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);

/** For `describe.skipIf`. In CI a missing browser is a failure. */
export const noBrowser = !executablePath && process.env.CI !== 'true';

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };

/** Close it when done. One serves a whole file of tests. */
export function launchBrowser() {
  if (!executablePath) throw new Error('There is no chromium on PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** A page with cookies of its own. `complaints` collects what the Content-Security-Policy blocked, and dialogs. */
export async function openPage(browser, options = {}) {
  const page = await browser.newPage({ viewport: DESKTOP, ...options });
  page.setDefaultTimeout(90_000);
  const complaints = [];
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && complaints.push(message.text()));
  page.on('dialog', (dialog) => {
    complaints.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  return Object.assign(page, { complaints });
}

/** What axe-core finds on the page as it stands, and whether it is wider than its window. Empty if all is well. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false });
    const faults = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`));
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...faults, `the page is ${scrollWidth - clientWidth}px too wide`] : faults;
  });
}

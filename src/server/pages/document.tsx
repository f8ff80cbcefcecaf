import type { Context } from 'hono';
import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { ASSETS } from './assets.ts';

/** Nothing inline and nothing from elsewhere: markup that slipped into a page could neither run nor call out. */
const SECURITY_HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  // Under no-referrer, a browser would send the page's own forms with "Origin: null".
  'Referrer-Policy': 'same-origin',
  'X-Frame-Options': 'DENY',
};

export async function sendPage(c: Context, page: JSX.Element, status: ContentfulStatusCode = 200): Promise<Response> {
  return c.html(`<!DOCTYPE html>${await (await page).toString()}`, status, SECURITY_HEADERS);
}

interface DocumentProps {
  title: string;
  lang: string;
  dir: 'ltr' | 'rtl';
  /** The words of the link that jumps past the bar. */
  skipLabel: string;
  /** Further elements for `<head>`. */
  head?: Child;
  /** What the bar at the top holds: a `.bar-row` with the `Brand`, and `Tabs`. */
  bar: Child;
  footer?: Child;
  children: Child;
}

export function Document({ title, lang, dir, skipLabel, head, bar, footer, children }: DocumentProps) {
  return (
    <html lang={lang} dir={dir}>
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <link rel="stylesheet" href={ASSETS.stylesheet.url} />
        <link rel="icon" href={ASSETS.icon.url} />
        {head}
      </head>
      <body>
        <header class="bar">
          <a class="skip-link" href="#main">
            {skipLabel}
          </a>
          <div class="wrap">{bar}</div>
        </header>
        <main id="main" class="wrap stack" tabindex={-1}>
          {children}
        </main>
        {footer && <footer class="wrap">{footer}</footer>}
      </body>
    </html>
  );
}

export function Brand({ href, children }: { href: string; children?: Child }) {
  return (
    <a class="brand" href={href}>
      <img src={ASSETS.icon.url} alt="" width={26} height={26} />
      Sluice
      {children}
    </a>
  );
}

export function Tabs({ label, tabs }: { label: string; tabs: { href: string; label: Child; current?: boolean }[] }) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a href={tab.href} aria-current={tab.current ? 'page' : undefined}>
          {tab.label}
        </a>
      ))}
    </nav>
  );
}

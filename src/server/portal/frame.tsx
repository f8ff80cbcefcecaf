import type { Child } from 'hono/jsx';
import { LINKS } from '../../open-lane/links.ts';
import { Brand, Document, Tabs } from '../pages/document.tsx';
import { LANGUAGES } from './languages.ts';
import type { Reader } from './reader.tsx';

const FOR_PROGRAMS = [LINKS.llms_txt, LINKS.agents_json, LINKS.openapi, LINKS.board];

export function Frame({ reader, title, children }: { reader: Reader; title: string; children: Child }) {
  const { words, lang, dir, origin, path, link } = reader;
  const languages = Object.entries(LANGUAGES);
  const tab = (href: string, label: string) => ({ href: link(href), label, current: href === path });
  const head = (
    <>
      <meta name="description" content={words.lead} />
      <link rel="help" type="text/plain" href={LINKS.llms_txt} />
      <link rel="service-desc" type="application/json" href={LINKS.openapi} />
      {languages.map(([tag]) => (
        <link rel="alternate" hreflang={tag} href={`${origin}${path}?lang=${tag}`} />
      ))}
    </>
  );
  const bar = (
    <>
      <div class="bar-row">
        <Brand href={link(LINKS.rules)} />
        <nav class="choices" aria-label={words.languages}>
          {languages.map(([tag, { name }]) => (
            <a href={`?lang=${tag}`} lang={tag} hreflang={tag} aria-current={tag === lang ? 'true' : undefined}>
              {name}
            </a>
          ))}
        </nav>
      </div>
      <Tabs label={words.pages} tabs={[tab(LINKS.rules, words.overview), tab(LINKS.guide, words.guide)]} />
    </>
  );
  const footer = (
    <p class="row">
      {words.forPrograms}
      {FOR_PROGRAMS.map((href) => (
        <a href={href}>
          <code>{href}</code>
        </a>
      ))}
    </p>
  );
  return (
    <Document title={`${title} · Sluice`} skipLabel={words.skip} {...{ lang, dir, head, bar, footer }}>
      {children}
    </Document>
  );
}

/** A command or a setting. One click selects all of it. */
export function Pasteable({ text, scrolls }: { text: string; scrolls?: boolean }) {
  return (
    <pre class="pasteable" lang="en" tabindex={scrolls ? 0 : undefined}>
      {text}
    </pre>
  );
}

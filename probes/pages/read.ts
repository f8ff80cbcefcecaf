import Slugger from 'github-slugger';
import { parse } from 'parse5';
import type { Link, Page, Problem } from '../../src/engine/formats/protocol.ts';
import { activitiesOf, isScriptUrl } from '../shared/active-html.ts';
import { attributeOf, type Element, elementsOf, textIn } from '../shared/html.ts';
import { MAX_NESTING, positionAt, TOO_DEEP, Unreadable } from '../shared/unreadable.ts';
import { render } from './render.ts';

const ACTIVE = /^(script|style|iframe|frame|frameset|object|embed|applet|form|base|meta|link)$/;
const DEEP_QUOTE = new RegExp(`^(?: {0,3}>){${MAX_NESTING + 1}}`, 'm');
const CUSTOM_ID = /\{:? ?#([^\s}]+) ?\}\s*$/;

/** A tag inside a value comes alive wherever the element around it is read as plain text. */
const SMUGGLED = /<\/(title|textarea|xmp|noembed|noframes|noscript|select)/i;

function urlsOf(element: Element): Omit<Link, 'line'>[] {
  return element.attrs.flatMap(({ name, value }) => {
    const urls = name === 'srcset' ? value.split(/,\s+/).map((each) => each.trim().split(/\s/)[0] ?? '') : [value];
    if (name === 'style') return Array.from(value.matchAll(/url\(\s*['"]?([^'")]+)/gi), ([, url = '']) => ({ url }));
    if (!/^(href|src|srcset|poster|background|action|formaction)$/.test(name)) return [];
    const isFollowed = (url: string) => !isScriptUrl(url) && !url.startsWith('data:');
    return urls
      .filter(isFollowed)
      .map((url) => ({ url: url.trim().slice(0, 2000), isImage: name !== 'href' || undefined }));
  });
}

/** Reads a page as a forge shows it, with its raw HTML. */
export function readPage(text: string): Omit<Page, 'status'> {
  const deep = DEEP_QUOTE.exec(text);
  if (deep) throw new Unreadable(TOO_DEEP, { position: positionAt(text, deep.index) });

  const { html, lineAt, openFence } = render(text);
  const slugger = new Slugger();
  const anchors = new Set<string | undefined>();
  const links: Link[] = [];
  const problems: Problem[] = [];
  const active = (what: string, identity: string, line: number) =>
    problems.push({
      rule: 'active_html',
      weight: 'fault',
      message: `The page holds ${what}.`,
      mend: 'Take it out, or show it inside a code block.',
      identity,
      line,
    });

  for (const element of elementsOf(parse(html, { sourceCodeLocationInfo: true }))) {
    const line = () => lineAt(element.sourceCodeLocation?.startOffset ?? 0);
    if (/^h[1-6]$/.test(element.tagName)) {
      const title = textIn(element);
      anchors.add(slugger.slug(title)).add(CUSTOM_ID.exec(title)?.[1]);
    }
    anchors.add(attributeOf(element, 'id')).add(attributeOf(element, 'name'));
    for (const link of urlsOf(element)) links.push({ ...link, line: line() });
    for (const { what, identity } of activitiesOf(element, ACTIVE)) active(what, identity, line());
    const smuggling = element.attrs.find(({ value }) => SMUGGLED.test(value.replace('</x-', '</')));
    if (smuggling) active('a tag inside an attribute', smuggling.value, line());
  }
  if (openFence) {
    const message = 'A code fence is never closed, so the rest of the page shows as code.';
    problems.push({ rule: 'open_fence', weight: 'fault', message, mend: 'Close it.', identity: '', line: openFence });
  }
  return { anchors: [...anchors].filter((anchor) => anchor !== undefined), links, problems };
}

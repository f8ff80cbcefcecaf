import Slugger from 'github-slugger';
import MarkdownIt from 'markdown-it';
import { parse } from 'parse5';
import type { Link, Page, Problem } from '../../src/engine/formats/protocol.ts';
import { MAX_NESTING, positionAt, TOO_DEEP, Unreadable } from '../shared/answers.ts';
import {
  activitiesOf,
  attributeOf,
  type Element,
  elementsOf,
  isScriptUrl,
  textIn,
  withoutFrontMatter,
} from '../shared/html.ts';

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false }).add('www.', {
  validate: /^[\w-]+(\.[\w-]+)+(\/[^\s<)]*)?/,
  normalize(match) {
    match.url = `http://${match.url}`;
  },
});
// Links that run script are what is looked for, so none may be dropped.
markdown.validateLink = () => true;

/** An HTML parser takes all that follows these as text. Forges do not, so they get names with no meaning. */
const SWALLOWING = /<(\/?)(?=(?:title|textarea|xmp|noembed|noframes|noscript|plaintext|select)[\s/>])/gi;

/** `openFence` is the line of a code fence that is never closed. */
export function render(text: string) {
  // A footnote of one word would be read as the definition of a link.
  const source = withoutFrontMatter(text).replace(/^( {0,3})\[(\^[^\]\n]+)\]:/gm, '$1$2:');
  const tokens = markdown.parse(source, {});
  const { renderer, options } = markdown;
  const marks: { offset: number; line: number }[] = [];
  let html = '';
  for (const [index, token] of tokens.entries()) {
    if (token.map) marks.push({ offset: html.length, line: token.map[0] + 1 });
    const piece = token.children
      ? renderer.renderInline(token.children, options, {})
      : (renderer.rules[token.type]?.(tokens, index, options, {}, renderer) ??
        renderer.renderToken(tokens, index, options));
    html += piece.replace(SWALLOWING, '<$1x-');
  }

  /** The line of the page that wrote this place in `html`. */
  function lineAt(offset: number): number {
    const mark = marks.findLast((each) => each.offset <= offset) ?? { offset: 0, line: 1 };
    const passed = html.slice(mark.offset, offset);
    return mark.line + (/^<tr[\s>]/.test(passed) ? 0 : passed.split('\n').length - 1);
  }

  const last = tokens.at(-1);
  const [start = 0, end = 0] = last?.map ?? [];
  const closing = end - start > 1 ? source.split('\n')[end - 1]?.trim() : undefined;
  const isOpen = last?.type === 'fence' && !closing?.startsWith(last.markup);
  return { html, lineAt, openFence: isOpen ? start + 1 : undefined };
}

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

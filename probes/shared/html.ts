import { hash } from 'node:crypto';
import type { DefaultTreeAdapterTypes as Tree } from 'parse5';

export type Element = Tree.Element;

const childrenOf = (node: Tree.Node): Tree.ChildNode[] =>
  'content' in node ? node.content.childNodes : 'childNodes' in node ? node.childNodes : [];

/** Every node under `root`, in the order of the text. `enters` may leave out an element with all that it holds. */
export function* nodesOf(root: Tree.Node, enters = (_: Element) => true) {
  const stack = childrenOf(root)
    .map((node) => ({ node, depth: 1 }))
    .reverse();
  for (let next = stack.pop(); next; next = stack.pop()) {
    if ('tagName' in next.node && !enters(next.node)) continue;
    yield next;
    for (const node of childrenOf(next.node).toReversed()) stack.push({ node, depth: next.depth + 1 });
  }
}

export const elementsOf = (root: Tree.Node, enters?: (element: Element) => boolean): Element[] =>
  [...nodesOf(root, enters)].flatMap(({ node }) => ('tagName' in node ? node : []));

export const textIn = (root: Tree.Node, enters?: (element: Element) => boolean): string =>
  [...nodesOf(root, enters)].map(({ node }) => ('value' in node ? node.value : '')).join('');

export const attributeOf = ({ attrs }: Element, name: string): string | undefined =>
  attrs.find((each) => each.name === name)?.value;

const TEMPLATE_TAG =
  /\{\{[^{]{0,2000}?\}\}\}?|\{%[^%]{0,2000}%\}|\{#[^#]{0,2000}#\}|<%[^%]{0,2000}%>|<\?(?:php|=)[^?]{0,2000}\?>/g;
const STATEMENT = /^(\{[%#]|<%(?![=-])|<\?php|\{\{[-~ ]*([#/^>!]|(end|else|if|range|with|define|block)\b))/;
const FRONT_MATTER = /^---[ \t]*\r?\n(?:.*\r?\n)*?(?:---|\.\.\.)[ \t]*$/m;

const blanked = (text: string, filler = ' '): string => text.replace(/[^\r\n]/g, filler);

export function withoutFrontMatter(text: string): string {
  return text.startsWith('---')
    ? text.replace(FRONT_MATTER, (match, offset) => (offset ? match : blanked(match)))
    : text;
}

/** Puts letters where a template prints and spaces where it only decides, so that every position stays. */
export const withoutTemplateTags = (text: string): string =>
  withoutFrontMatter(text).replace(TEMPLATE_TAG, (tag) => blanked(tag, STATEMENT.test(tag) ? ' ' : 'x'));

export interface Activity {
  kind: 'element' | 'handler' | 'url';
  /** Completes "It holds …". */
  what: string;
  identity: string;
}

const URL_ATTRIBUTE = /^(href|src|srcset|action|formaction|data|poster|background|cite|values|from|to|content)$/;
const INERT_DATA = /^data:(image\/(png|gif|jpe?g|webp|avif|x-icon)|font\/|audio\/|video\/)/i;

/** Browsers skip spaces and control characters in a scheme. An image cannot run what it holds. */
export function isScriptUrl(url: string, isImage = false): boolean {
  const bare = url.replace(/[\p{Cc}\s]|%0[9ad]/giu, '');
  return /(^|;|url=)(java|vb)script:/i.test(bare) || (/^data:/i.test(bare) && !isImage && !INERT_DATA.test(bare));
}

/** What an element can run or load by itself. `activeNames` are the elements that count whatever they hold. */
export function activitiesOf(element: Element, activeNames: RegExp): Activity[] {
  const { tagName, attrs } = element;
  const activity = (kind: Activity['kind'], what: string, content: unknown): Activity => ({
    kind,
    what,
    identity: hash('sha1', JSON.stringify([what, content]).replace(/\\[rnt]|\s/g, '')),
  });
  const loads = attrs.filter(({ name }) => URL_ATTRIBUTE.test(name) || name === 'srcdoc' || name === 'type');
  const own = activeNames.test(tagName)
    ? [activity('element', `a <${tagName}> element`, [loads, textIn(element)])]
    : [];
  return own.concat(
    attrs.flatMap(({ name, value }) => {
      if (/^on[a-z]{3}/.test(name)) return activity('handler', `an ${name} handler`, value);
      if (!URL_ATTRIBUTE.test(name) || !isScriptUrl(value, tagName === 'img')) return [];
      return activity('url', 'a link that runs script', value);
    }),
  );
}

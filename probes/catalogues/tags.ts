import { parseFragment } from 'parse5';
import { isScriptUrl } from '../shared/active-html.ts';
import { elementsOf } from '../shared/html.ts';

const TAG = /<(\/?)([a-z][^\s/>]*|\d+(?=\s*\/?>))((?:"[^"]*"|'[^']*'|[^>])*)(?:>|$)/gi;

const HTML_NAME =
  /^(a|abbr|b|base|blockquote|body|br|button|code|details|div|em|embed|font|form|h[1-6]|hr|i|iframe|image|img|input|kbd|li|link|mark|marquee|math|meta|object|ol|p|plaintext|pre|s|script|small|span|strong|style|sub|sup|svg|table|td|textarea|tr|u|ul|video|xmp|\d+)$/;

/** Attributes whose values are translated, or lead to a translated page. */
const LOCAL_VALUE = /^(title|alt|aria-label|placeholder|lang|hreflang|dir)$/;

function attributesOf(text: string): string {
  const attrs = elementsOf(parseFragment(`<span ${text}>`))[0]?.attrs ?? [];
  const isLocal = (name: string, value: string) => LOCAL_VALUE.test(name) || (name === 'href' && !isScriptUrl(value));
  return attrs
    .flatMap(({ name, value }) =>
      /^(lang|dir)$/.test(name) ? [] : isLocal(name, value) ? ` ${name}` : ` ${name}="${value}"`,
    )
    .sort()
    .join('');
}

/** A message's tags, whatever their layout. A word in angle brackets, such as `<file>`, is text to translate. */
export function tagsOf(text: string): { tags: Set<string>; isBalanced: boolean } {
  const tags = new Set<string>();
  const open: string[] = [];
  const closing = new Set(text.match(/<\/[^\s/>]+>/g));
  let isBalanced = true;
  for (const [, slash, written = '', rest = ''] of text.matchAll(TAG)) {
    const name = written.toLowerCase();
    const isPaired = slash !== '' || closing.has(`</${written}>`);
    if (!isPaired && !HTML_NAME.test(name) && !/=|\/$/.test(rest)) continue;
    tags.add(`<${slash}${name}${slash || !rest ? '' : attributesOf(rest)}>`);
    if (slash) isBalanced &&= open.pop() === name;
    else if (isPaired) open.push(name);
  }
  return { tags, isBalanced: isBalanced && open.length === 0 };
}

export const withoutTags = (text: string): string => text.replace(/<\/?\w[^<>]*>/g, ' ');

import { parse } from 'parse5';
import { elementsOf, textIn } from '../shared/html.ts';

const MAX_URLS = 2000;
const ORIGIN = /(?:\bhttps?:|(?<![\w:/]))[/\\]{2}[\w-][^\s"'()/\\?#]{0,200}/gi;

/** The origins that attributes and style sheets name. A namespace is never fetched. */
export function originsIn(html: string): string[] {
  const texts = elementsOf(parse(html)).flatMap((element) => [
    ...element.attrs.filter(({ name, prefix }) => !/^xmlns/.test(prefix ?? name)).map(({ value }) => value),
    element.tagName === 'style' ? textIn(element) : '',
  ]);
  return [...new Set(texts.flatMap((text) => text.match(ORIGIN) ?? []))].slice(0, MAX_URLS);
}

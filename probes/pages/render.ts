import MarkdownIt from 'markdown-it';
import { withoutFrontMatter } from '../shared/html.ts';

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

export interface Rendered {
  html: string;
  /** The line of the page that wrote this place in `html`. */
  lineAt(offset: number): number;
  /** The line of a code fence that is never closed. */
  openFence?: number;
}

export function render(text: string): Rendered {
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

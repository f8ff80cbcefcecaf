import { type ParserError, parse } from 'parse5';
import type { SyntaxQuestion } from '../../src/engine/formats/protocol.ts';
import { nodesOf, withoutTemplateTags } from '../shared/html.ts';
import { MAX_NESTING, positionAt, TOO_DEEP, Unreadable } from '../shared/unreadable.ts';

/** Browsers mend the rest of HTML's parse errors as the author meant. These lose text. */
const LOSSES: Record<string, string> = {
  'eof-in-tag': 'A tag or a quote is never closed',
  'eof-in-comment': 'A comment is never closed',
  'eof-in-doctype': 'The doctype is never closed',
  'eof-before-tag-name': 'A tag is never closed',
  'eof-in-element-that-can-contain-only-text': 'A script, style, title or textarea is never closed',
  'eof-in-script-html-comment-like-text': 'A script is never closed',
};

const BROKEN_TAG = 'unexpected-character-in-attribute-name';
const PAGE_END = /<\/(html|body)\s*>/i;

export function readHtml({ text, earlier }: SyntaxQuestion): void {
  const plain = withoutTemplateTags(text);
  const mayBeTemplate = plain !== text || /\{\{|\{%|<[%?#]|\$\{|^\s*@\w|="@/m.test(text);
  const errors: ParserError[] = [];
  const document = parse(plain, { sourceCodeLocationInfo: true, onParseError: (error) => errors.push(error) });

  const error = errors.find(({ code }) => code in LOSSES || (code === BROKEN_TAG && !mayBeTemplate));
  if (error) {
    throw new Unreadable(LOSSES[error.code] ?? 'A tag lacks its ">", or an attribute one of its quotes', {
      position: { line: error.startLine, column: error.startCol },
      endsEarly: error.code in LOSSES,
      dialect: mayBeTemplate ? 'a template' : undefined,
    });
  }
  // The branches of a template may each open an element that is closed once.
  for (const { node, depth } of mayBeTemplate ? [] : nodesOf(document)) {
    if (depth > MAX_NESTING && 'tagName' in node)
      throw new Unreadable(TOO_DEEP, { position: positionAt(text, node.sourceCodeLocation?.startOffset ?? 0) });
  }
  if (!mayBeTemplate && PAGE_END.test(earlier ?? '') && /<(html|body)[\s>]/i.test(text) && !PAGE_END.test(text))
    throw new Unreadable('It has lost its </html>', {
      position: positionAt(text, text.trimEnd().length),
      endsEarly: true,
    });
}

import { type ParserError, parse } from 'parse5';
import { type ChildNode, CssSyntaxError, parse as parseCss } from 'postcss';
import type { Format } from '../../src/engine/formats/index.ts';
import type { SyntaxQuestion } from '../../src/engine/formats/protocol.ts';
import { MAX_NESTING, orInvalid, positionAt, TOO_DEEP, Unreadable } from '../shared/answers.ts';
import { parseGettext } from '../shared/gettext.ts';
import { nodesOf, withoutTemplateTags } from '../shared/html.ts';
import { serve } from '../shared/serve.ts';
import { parseYaml } from '../shared/yaml.ts';
import { readJson } from './json.ts';

function refuseDeep(nodes: ChildNode[] = [], depth = 0): void {
  for (const node of nodes) {
    if (!('nodes' in node)) continue;
    if (depth >= MAX_NESTING) throw new Unreadable(TOO_DEEP, { position: node.source?.start });
    refuseDeep(node.nodes, depth + 1);
  }
}

function readCss({ text }: SyntaxQuestion): void {
  try {
    refuseDeep(parseCss(text, { map: false }).nodes);
  } catch (error) {
    if (!(error instanceof CssSyntaxError)) throw error;
    const { reason, line = 1, column = 1 } = error;
    throw new Unreadable(reason, { position: { line, column }, endsEarly: reason.startsWith('Unclosed') });
  }
}

/** Browsers repair the rest of HTML's parse errors as the author meant. These lose text. */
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

function readHtml({ text, earlier }: SyntaxQuestion): void {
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

const ANY_TAG = /\{\{|\{%|<%|<\?php|\$\{/;
const FRONT_MATTER = /^---\r?\n/;

/** A placeholder inside a string is plain data, so only a tag that stands where the format has no room for it counts. */
const SIGNS: Partial<Record<Format, (text: string) => boolean>> = {
  json: (text) => FRONT_MATTER.test(text) || ANY_TAG.test(text.replace(/"(?:[^"\\\n]|\\.)*"?/g, '')),
  yaml: (text) => /^[ \t]*(- +)?([^#\n'" ]+: +)?(\{\{|\{%|<%|@\w+@)/m.test(text),
  css: (text) => FRONT_MATTER.test(text) || ANY_TAG.test(text),
};

export const isTemplate = ({ format, text }: SyntaxQuestion): boolean => SIGNS[format]?.(text) ?? false;

/** Each throws `Unreadable`. Any text is Markdown. */
const READERS: Record<Format, (question: SyntaxQuestion) => unknown> = {
  css: readCss,
  html: readHtml,
  json: readJson,
  yaml: ({ text }) => parseYaml(text),
  gettext: ({ text }) => parseGettext(text),
  markdown: () => {},
};

void serve<SyntaxQuestion>(async (question) => {
  const answer = await orInvalid(() => {
    READERS[question.format](question);
    return { status: 'parsed' } as const;
  });
  return answer.status === 'invalid' && isTemplate(question) ? { ...answer, dialect: 'a template' } : answer;
});

import { type Comment, type Node, type OxcError, type ParserOptions, type Program, parseSync } from 'oxc-parser';
import { positionsIn } from '../../../../../probes/shared/answers.ts';
import type { Invalid, Position, SourceText } from '../../analysis.ts';
import { analyseScopes, type Scopes } from './scopes.ts';
import { listNodes } from './tree.ts';

export interface ParsedFile {
  text: string;
  isTypeScript: boolean;
  isDeclarations: boolean;
  program: Program;
  comments: Comment[];
  nodes: Node[];
  scopes: Scopes;
  positionAt(offset: number): Position;
}

export type ParseOutcome = { status: 'parsed'; file: ParsedFile } | Invalid;

function languageOf(path: string): ParserOptions['lang'] {
  if (/\.d\.([^./]+\.)?[cm]?ts$/.test(path)) return 'dts';
  if (path.endsWith('.tsx')) return 'tsx';
  return /\.[cm]?ts$/.test(path) ? 'ts' : 'jsx';
}

function sourceTypesOf(path: string): ParserOptions['sourceType'][] {
  if (/\.m[jt]s$/.test(path)) return ['module'];
  return path.endsWith('.cjs') ? ['commonjs'] : ['unambiguous', 'commonjs', 'module'];
}

/** A fenced file can parse, as one template string tagged with another. */
function fenceOffset({ text, comments, nodes }: ParsedFile): number | undefined {
  const fences = Array.from(text.matchAll(/^[ \t]*```/gm), (match) => match.index + match[0].length - 3);
  if (fences.length === 0) return undefined;
  const prose = [...comments, ...nodes.filter(({ type }) => type === 'Literal' || type === 'JSXText')];
  return fences.find((offset) => !prose.some(({ start, end }) => start <= offset && offset < end));
}

/** Patterns that are valid, but too new for the oldest Node.js that runs this probe. */
const NEWER_PATTERN = /\(\?[ims-]+:|\(\?<(\w+)>.*\(\?<\1>/;

/** The mistakes that the parser lets through. */
function overlookedError(file: ParsedFile): ParseOutcome | undefined {
  const fence = fenceOffset(file);
  const regex = file.nodes.find(
    (node) => 'regex' in node && node.value === null && !NEWER_PATTERN.test(node.regex.pattern),
  );
  const offset = fence ?? regex?.start;
  if (offset === undefined) return undefined;
  const message = fence === undefined ? 'Invalid regular expression' : 'Three backticks start a line';
  return { status: 'invalid', message, position: file.positionAt(offset) };
}

function describe({ message, labels }: OxcError, text: string): ParseOutcome {
  const last = text.trimEnd().length;
  const endsEarly =
    /`EOF`/.test(message) ||
    labels.some(({ start, end }) => start >= last || (/^Unterminated/.test(message) && end >= last));
  // Of a name declared twice, the later place is the mistake.
  const offset = Math.min(last, Math.max(...labels.map(({ start }) => start)));
  const position = labels.length > 0 ? positionsIn(text)(offset) : undefined;
  return { status: 'invalid', message: message.slice(0, 300), position, endsEarly };
}

export function parse(source: SourceText): ParseOutcome {
  const text = source.text.replace(/^\uFEFF/, '');
  const lang = languageOf(source.path);
  let firstError: OxcError | undefined;
  for (const sourceType of sourceTypesOf(source.path)) {
    // The scope manager needs ranges, and the fields that TypeScript adds to every tree.
    const result = parseSync(source.path, text, {
      lang,
      sourceType,
      astType: 'ts',
      range: true,
      preserveParens: false,
      showSemanticErrors: true,
    });
    const error = result.errors.find(({ severity }) => String(severity) === 'Error');
    firstError ??= error;
    if (error) continue;
    const { program, comments } = result;
    const nodes = listNodes(program);
    const kind = { isTypeScript: lang !== 'jsx', isDeclarations: lang === 'dts' };
    let scopes: Scopes | undefined;
    const file = {
      text,
      ...kind,
      program,
      comments,
      nodes,
      get scopes() {
        scopes ??= analyseScopes(program, nodes);
        return scopes;
      },
      positionAt: positionsIn(text),
    };
    return overlookedError(file) ?? { status: 'parsed', file };
  }
  return firstError ? describe(firstError, text) : { status: 'invalid', message: 'It does not parse' };
}

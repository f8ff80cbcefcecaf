import { calledBy } from './names.ts';
import type { ParsedFile } from './parse.ts';
import { scopesOf } from './scopes.ts';
import { argumentsOf, childOf, is, isString, type Node, nameOf, operatorOf, unwrap } from './tree.ts';

const MAX_DEPTH = 12;
const MAX_TEXTS = 16;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', v: '\v', e: '\x1b', f: '\f' };

/** Stands for the folder of the file in a text that is made with `__DIR__`. */
export const OWN_FOLDER = '\0.';

function unescaped(text: string): string {
  const sequence = /\\(?:([nrtvef])|([\\$"])|([0-7]{1,3})|x(\p{AHex}{1,2})|u\{(\p{AHex}+)\})/gu;
  return text.replace(sequence, (_, letter, plain, octal, hex, point) => {
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(hex ?? point, 16);
    return ESCAPES[letter] ?? plain ?? String.fromCodePoint(Math.min(code, 0x10ffff));
  });
}

/** A string's fixed texts, and the expressions between them. */
export function piecesOf(node: Node): (string | Node)[] {
  if (is(node, 'string')) return [node.text.replace(/^b?'|'$/gi, '').replace(/\\(['\\])/g, '$1')];
  const body = is(node, 'encapsed_string') ? node : childOf(node, 'heredoc_body', 'nowdoc_body');
  return (body?.children ?? []).map((part) => {
    if (is(part, 'nowdoc_string')) return part.text;
    return is(part, 'string_content', 'escape_sequence') ? unescaped(part.text) : part;
  });
}

/** The value that a constant of this file is declared with. */
export function constantValue(node: Node, { nodes }: ParsedFile): Node | undefined {
  if (!is(node, 'name', 'class_constant_access_expression')) return undefined;
  const name = (node.children.at(-1) ?? node).text;
  return nodes.find((each) => is(each, 'const_element') && each.children[0]?.text === name)?.children[1];
}

/** Every text that an expression may be, where that can be told without running it. */
export function textsOf(expression: Node | undefined, file: ParsedFile, trail: Node[] = []): string[] | undefined {
  const node = expression && unwrap(expression);
  if (!node || trail.length > MAX_DEPTH || trail.includes(node)) return undefined;
  const inner = (part: Node | string | undefined) =>
    typeof part === 'string' ? [part] : textsOf(part, file, [...trail, node]);
  const combined = (parts: (Node | string)[], combine: (a: string[], b: string[]) => string[], start: string[]) =>
    parts.reduce<string[] | undefined>((texts, part) => {
      const next = texts && inner(part);
      const all = texts && next && combine(texts, next);
      return all && all.length <= MAX_TEXTS && all.every(({ length }) => length < 10_000) ? all : undefined;
    }, start);
  const joined = (parts: (Node | string)[]) => combined(parts, (a, b) => a.flatMap((x) => b.map((y) => x + y)), ['']);
  const either = (parts: Node[]) => (parts.length > 0 ? combined(parts, (a, b) => [...a, ...b], []) : undefined);

  if (isString(node)) return joined(piecesOf(node));
  if (is(node, 'binary_expression') && operatorOf(node) === '.') return joined(node.children);
  if (is(node, 'conditional_expression')) return either(node.children.slice(-2));
  if (is(node, 'variable_name')) {
    const { writes } = scopesOf(file)(node);
    return writes.every(({ how }) => how === 'assigned') ? either(writes.map(({ source }) => source)) : undefined;
  }
  if (node.text === '__DIR__') return [OWN_FOLDER];
  if (node.text === 'DIRECTORY_SEPARATOR') return ['/'];
  if (calledBy(node, file.names) === 'dirname') {
    const [path, levels] = argumentsOf(node);
    const up = '/..'.repeat(Math.min(Number(levels?.text ?? 1) || 1, 20));
    const texts = path?.text === '__FILE__' ? [`${OWN_FOLDER}/file`] : inner(path);
    return texts?.map((text) => text + up);
  }
  const [owner, member] = node.children;
  if (owner && is(node, 'class_constant_access_expression') && member?.text === 'class' && !nameOf(owner))
    return [file.names.ofClass(owner)];
  return inner(constantValue(node, file));
}

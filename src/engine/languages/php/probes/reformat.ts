import type { SourceText } from '../../analysis.ts';
import { complaintOfPhp } from './lint.ts';
import { parse } from './parse.ts';
import { is, isName, isString, type Node } from './tree.ts';

/** Space inside these would alter them. */
const isWhole = (node: Node): boolean =>
  isString(node) ||
  isName(node) ||
  node.kind.endsWith('_modifier') ||
  is(node, 'variable_name', 'namespace_name', 'text_interpolation', 'shell_command_expression', 'boolean', 'null');

const tokensOf = (node: Node): Node[] =>
  isWhole(node) || node.parts.length === 0 ? [node] : node.parts.flatMap(tokensOf);

/** Annotations in a doc comment are read by reflection, so they are part of the program. */
const isDropped = ({ kind, text }: Node): boolean => kind === 'comment' && !/^\/\*\*[\s\S]*@[A-Z]/.test(text);

export function reformat({ text }: SourceText): { text: string } {
  const file = parse(text);
  if (file.unread || complaintOfPhp(text)) return { text };
  let [result, position] = ['', 0];
  for (const token of tokensOf(file.root)) {
    const gap = text.slice(position, token.start);
    const isBesideText = result === '' || /\?>\s*$/.test(result.slice(-200)) || is(token, 'text', 'php_tag');
    // Lines stay where they were.
    result += isBesideText ? gap : `${gap.replace(/[ \t]+/g, '')}  `;
    result += isDropped(token) ? token.text.replace(/[^\n]/g, '') : token.text;
    position = token.end;
  }
  result += text.slice(position);
  return { text: complaintOfPhp(result) ? text : result };
}

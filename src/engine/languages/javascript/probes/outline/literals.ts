import type { Node } from 'oxc-parser';
import type { Outline } from '../../../../calls/protocol.ts';
import type { ParsedFile } from '../parse.ts';
import { closest, nameOf } from '../tree.ts';

const MAX_EACH = 1500;
const MAX_LENGTH = 300;

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '**': (a, b) => a ** b,
  '<<': (a, b) => a << b,
};

/** Text that says nothing about inputs: imports, directives, names of types, and the messages of errors. */
function isIncidental(node: Node): boolean {
  const { parent } = node;
  if (!parent || /^(Import|Export)\w*Declaration$|^ExpressionStatement$/.test(parent.type)) return true;
  if (
    parent.type === 'BinaryExpression' &&
    [parent.left, parent.right].some((side) => 'operator' in side && side.operator === 'typeof')
  )
    return true;
  if (parent.type === 'CallExpression' && nameOf(parent.callee) === 'require') return true;
  return !!closest(node, ({ type }) => type === 'ThrowStatement');
}

export function literalsOf({ nodes, scopes }: ParsedFile): Pick<Outline, 'strings' | 'numbers' | 'patterns'> {
  const [strings, numbers] = [new Set<string>(), new Set<number>()];
  const patterns: Outline['patterns'] = [];

  function numberOf(start: Node, depth = 0): number {
    const node = scopes.definitionOf(start);
    if (node.type === 'Literal' && typeof node.value === 'number') return node.value;
    if (depth > 8) return Number.NaN;
    if (node.type === 'UnaryExpression' && node.operator === '-') return -numberOf(node.argument, depth + 1);
    const operate = node.type === 'BinaryExpression' && ARITHMETIC[node.operator];
    return operate ? operate(numberOf(node.left, depth + 1), numberOf(node.right, depth + 1)) : Number.NaN;
  }

  for (const node of nodes) {
    if (/^(Literal|Unary|Binary)/.test(node.type)) numbers.add(numberOf(node));
    if (node.type === 'Literal' && 'regex' in node)
      patterns.push({ source: node.regex.pattern.slice(0, 20_000), flags: node.regex.flags });
    else if (node.type === 'Literal' && typeof node.value === 'string' && !isIncidental(node)) strings.add(node.value);
    else if (node.type === 'TemplateElement' && !isIncidental(node)) strings.add(node.value.cooked ?? '');
    // The keys of a table are what its lookups accept.
    else if (node.type === 'Property' && !node.computed && node.parent?.type === 'ObjectExpression')
      strings.add(nameOf(node.key) ?? '');
  }
  return {
    strings: [...strings].filter((text) => text !== '' && text.length <= MAX_LENGTH).slice(0, MAX_EACH),
    numbers: [...numbers].filter(Number.isFinite).slice(0, MAX_EACH),
    patterns: patterns.slice(0, 200),
  };
}

import type { Node } from 'oxc-parser';
import type { Scopes } from './scopes.ts';
import { alternativesOf, dottedName, nameOf } from './tree.ts';

const MAX_CHOICES = 8;
const MAX_LENGTH = 300;
const MAX_STEPS = 200;

/** Every text that an expression can be, where the file alone decides it. Its own folder is `.`. */
export function textsOf(expression: Node, scopes: Scopes): string[] | undefined {
  let steps = 0;

  function join(parts: (string[] | undefined)[], separator = ''): string[] | undefined {
    let texts = [''];
    for (const [index, choices] of parts.entries()) {
      if (!choices) return undefined;
      texts = texts.flatMap((text) => choices.map((choice) => text + (index > 0 ? separator : '') + choice));
      if (texts.length > MAX_CHOICES || texts.some((text) => text.length > MAX_LENGTH)) return undefined;
    }
    return texts;
  }

  const isOwnFolder = (node?: Node) =>
    node?.type === 'Identifier' && node.name === '__dirname' && !scopes.bindingOf(node);

  function evaluate(start: Node | null | undefined): string[] | undefined {
    if (!start || ++steps > MAX_STEPS) return undefined;
    const node = scopes.definitionOf(start);
    const choices = alternativesOf(node)?.map(evaluate);
    if (choices) return choices.every((texts) => texts !== undefined) ? choices.flat() : undefined;
    if (isOwnFolder(node)) return ['.'];
    if (node.type === 'Literal') return [String(node.value)];
    if (node.type === 'BinaryExpression' && node.operator === '+') return join([node.left, node.right].map(evaluate));
    if (node.type === 'TemplateLiteral') {
      const inserted = node.expressions.map(evaluate);
      return join(
        node.quasis.flatMap(({ value, tail }, index) => [[value.cooked ?? ''], tail ? [''] : inserted[index]]),
      );
    }
    if (node.type === 'MemberExpression' && dottedName(node)?.startsWith('Symbol.')) return [`[${dottedName(node)}]`];
    if (node.type !== 'CallExpression') return undefined;
    if (/^Symbol(\.for)?$/.test(dottedName(node.callee) ?? '')) return ['[Symbol()]'];
    if (isOwnFolder(node.arguments[0]) && /^(path\.)?(join|resolve)$/.test(dottedName(node.callee) ?? '')) {
      return join(node.arguments.map(evaluate), '/');
    }
    if (node.callee.type !== 'MemberExpression' || node.callee.computed) return undefined;
    const object = scopes.definitionOf(node.callee.object);
    const method = node.callee.property.name;
    if (method === 'concat') return join([object, ...node.arguments].map(evaluate));
    if (method !== 'join' || object.type !== 'ArrayExpression') return undefined;
    const [separator, other] = node.arguments[0] ? (evaluate(node.arguments[0]) ?? []) : [','];
    return separator === undefined || other !== undefined ? undefined : join(object.elements.map(evaluate), separator);
  }

  return evaluate(expression);
}

/** The names that a member access or a property can have. */
export function keysOf(node: Node, scopes: Scopes): string[] | undefined {
  const key = node.type === 'MemberExpression' ? node.property : 'key' in node ? node.key : undefined;
  if (!key) return undefined;
  if ('computed' in node && node.computed) return textsOf(key, scopes);
  return [key.type === 'PrivateIdentifier' ? `#${key.name}` : (nameOf(key) ?? '')];
}

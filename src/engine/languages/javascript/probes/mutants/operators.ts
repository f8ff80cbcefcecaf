import type { BinaryExpression, CallExpression, LogicalExpression, Node } from 'oxc-parser';
import { swapsIn } from '../../../../../../probes/shared/mutants.ts';
import { isFunction, nameOf } from '../tree.ts';

const TOKEN =
  /\\[pPu]\{[^}]*\}|\\k<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>|:)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;

const swapCase = (letter: string) => (letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase());

function alternativesTo(token: string): string[] {
  if (/^(\^|\$|\\[bB])$/.test(token) || /^([*+?]|\{\d)/.test(token)) return [''];
  if (/^\\[dswDSW]$|^\\[pP]\{/.test(token)) return [`\\${swapCase(token.charAt(1))}${token.slice(2)}`];
  if (/^\(\?<?[=!]$/.test(token)) return [token.slice(0, -1) + (token.endsWith('=') ? '!' : '=')];
  if (token.startsWith('[^')) return [`[${token.slice(2)}`];
  return token.startsWith('[') ? [`[^${token.slice(1)}`] : [];
}

function isValid([pattern, flags]: [string, string]): boolean {
  try {
    // An empty pattern, or one that starts with a star, would open a comment.
    return /^[^*]/.test(pattern) && !!new RegExp(pattern, flags);
  } catch {
    return false;
  }
}

/** Literals that lack one anchor, quantifier or flag, or have one class or look-around negated. */
function mutatedPatterns(pattern: string, flags: string): string[] {
  const edited = Array.from(pattern.matchAll(TOKEN)).flatMap(({ 0: token, index }) =>
    alternativesTo(token).map((other): [string, string] => [
      pattern.slice(0, index) + other + pattern.slice(index + token.length),
      flags,
    ]),
  );
  const unflagged = [...flags.replace(/[^gim]/g, '')].map((flag): [string, string] => [
    pattern,
    flags.replace(flag, ''),
  ]);
  return [...edited, ...unflagged].filter(isValid).map(([source, kept]) => `/${source}/${kept}`);
}

/** A file's text, and the same with its comments blanked. */
interface Texts {
  text: string;
  code: string;
}

const OPERATORS = swapsIn(`< <= >=, <= < >, > >= <=, >= > <, == !=, != ==, === !==, !== ===, && ||, || &&, ?? &&,
  + -, - +, * /, / *, % *, ** *, ++ --, -- ++, << >>, >> <<, >>> <<, & |, | &, ^ |,
  += -=, -= +=, *= /=, /= *=, %= *=, <<= >>=, >>= <<=, >>>= <<=, &= |=, |= &=, ^= |=, &&= ||=, ||= &&=, ??= &&=`);

const OPPOSITE_METHODS = swapsIn(`startsWith endsWith, every some, min max, floor ceil, trimStart trimEnd,
  toLowerCase toUpperCase, toLocaleLowerCase toLocaleUpperCase, padStart padEnd, indexOf lastIndexOf, push unshift, pop shift`);
for (const [name, [opposite = '']] of [...OPPOSITE_METHODS]) OPPOSITE_METHODS.set(opposite, [name]);

const DROPPED_METHODS = /^(charAt|filter|flat|replace(All)?|reverse|slice|sort|substr(ing)?|toReversed|toSorted|trim)$/;
const LOOSE = /^(Binary|Logical|Conditional|Assignment|Sequence|ArrowFunction|Yield|TSAs|TSSatisfies)Expression$/;
const KEEPS_PRECEDENCE = /^([-+*/%]|[<>]=?|[!=]==?|<<|>>>?)$/;

const isText = (node: Node): boolean =>
  node.type === 'TemplateLiteral' ||
  (node.type === 'Literal' && typeof node.value === 'string') ||
  (node.type === 'BinaryExpression' && node.operator === '+' && (isText(node.left) || isText(node.right)));

/** The node's text with one word swapped for another, at its first place from `from` on. */
function swapped({ text, code }: Texts, node: Node, from: number, word: string, other: string): string {
  const at = code.indexOf(word, from);
  const gap = /^[-+*/]/.test(code.slice(at + word.length)) || /[-+*/]/.test(code.charAt(at - 1)) ? ' ' : '';
  return text.slice(node.start, at) + gap + other + gap + text.slice(at + word.length, node.end);
}

function withOtherOperator(node: BinaryExpression | LogicalExpression, texts: Texts): string[] {
  const { operator, left, right, parent } = node;
  if (operator === '+' && isText(node)) return [];
  const operand = (side: Node) => {
    const source = texts.text.slice(side.start, side.end);
    return LOOSE.test(side.type) && !(side.type === 'BinaryExpression' && node.type === 'LogicalExpression')
      ? `(${source})`
      : source;
  };
  return (OPERATORS.get(operator) ?? []).map((other) => {
    if (KEEPS_PRECEDENCE.test(operator)) return swapped(texts, node, left.end, operator, other);
    const rebuilt = `${operand(left)} ${other} ${operand(right)}`;
    return /^(Binary|Logical)Expression$/.test(parent?.type ?? '') ? `(${rebuilt})` : rebuilt;
  });
}

function withOtherMethod(node: CallExpression, texts: Texts): string[] {
  const { callee } = node;
  if (callee.type !== 'MemberExpression' || callee.computed || callee.object.type === 'Super') return [];
  const { name, start } = callee.property;
  const [opposite] = OPPOSITE_METHODS.get(name) ?? [];
  if (opposite) return [swapped(texts, node, start, name, opposite)];
  if (!DROPPED_METHODS.test(name)) return [];
  const receiver = texts.code.slice(node.start, start).replace(/\s*\??\.\s*$/, '');
  return [texts.text.slice(node.start, node.start + receiver.length)];
}

function otherLiterals(node: Extract<Node, { type: 'Literal' }>): string[] {
  if ('regex' in node) return mutatedPatterns(node.regex.pattern, node.regex.flags);
  const { value, parent } = node;
  if (typeof value === 'boolean') return [String(!value)];
  if (typeof value === 'string') return [value === '' ? '"mutant"' : '""'];
  const isCounted = typeof value === 'number' && Number.isSafeInteger(value + 1) && parent?.type !== 'MemberExpression';
  return isCounted ? [String(value + 1)] : [];
}

function byKind(node: Node, texts: Texts): string[] {
  const after = (length: number) => texts.text.slice(node.start + length, node.end).trimStart();
  switch (node.type) {
    case 'BinaryExpression':
    case 'LogicalExpression':
      return withOtherOperator(node as BinaryExpression | LogicalExpression, texts);
    case 'AssignmentExpression':
    case 'UpdateExpression': {
      if (node.type === 'AssignmentExpression' && node.operator === '+=' && isText(node.right)) return [];
      const from = 'left' in node ? node.left.end : node.prefix ? node.start : node.argument.end;
      return (OPERATORS.get(node.operator) ?? []).map((other) => swapped(texts, node, from, node.operator, other));
    }
    case 'UnaryExpression':
      if (node.operator === '+') return [swapped(texts, node, node.start, '+', '-')];
      return /^[-!~]$/.test(node.operator) ? [after(1)] : [];
    case 'Literal':
      return otherLiterals(node);
    case 'TemplateLiteral':
      return [after(0) === '``' ? '`mutant`' : '``'];
    case 'ArrayExpression':
      return [node.elements.length > 0 ? '[]' : '["mutant"]'];
    case 'ObjectExpression':
      return node.properties.length > 0 ? ['{}'] : [];
    case 'MemberExpression':
      return node.optional ? [swapped(texts, node, node.object.end, '?.', node.computed ? '' : '.')] : [];
    case 'CallExpression':
      return [
        ...(node.optional ? [swapped(texts, node, node.callee.end, '?.', '')] : []),
        ...withOtherMethod(node, texts),
      ];
    case 'BlockStatement':
      return node.body.length > 0 ? ['{}'] : [];
    default:
      return [];
  }
}

function byPlace(node: Node): string[] {
  const { parent } = node;
  if (!parent || node.type === 'Literal') return [];
  if ('test' in parent && parent.test === node && parent.type !== 'SwitchCase') {
    // A loop that never ends tells nothing about a test.
    return /^(IfStatement|ConditionalExpression)$/.test(parent.type) ? ['true', 'false'] : ['false'];
  }
  // The other constant would only repeat a mutant of the whole condition.
  if (parent.type === 'LogicalExpression' && parent.operator !== '??') return [String(parent.operator === '&&')];
  if (isFunction(parent) && parent.body === node && node.type !== 'BlockStatement') {
    return nameOf(node) === 'undefined' ? [] : ['undefined'];
  }
  // A block's only statement goes with the block, and one at the top level mostly exports something.
  const siblings = parent.type === 'ExpressionStatement' ? parent.parent : undefined;
  const isOneOfMany =
    siblings && siblings.type !== 'Program' && !(siblings.type === 'BlockStatement' && siblings.body.length === 1);
  return isOneOfMany ? ['void 0'] : [];
}

/** Texts that could stand in the place of `node`, each with one fault. */
export const replacementsOf = (node: Node, texts: Texts): string[] => [...byPlace(node), ...byKind(node, texts)];

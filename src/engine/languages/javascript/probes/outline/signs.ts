// What a single use of a value says about its kind.
import type { Node } from 'oxc-parser';
import { used } from '../../../../../../probes/shared/outline.ts';
import type { Shape } from '../../../../calls/protocol.ts';
import type { Kind, Value } from '../../../../calls/value.ts';
import { dottedName, nameOf } from '../tree.ts';
import { builtInKind } from './types.ts';

export const checked = (kind: Shape['kind'], literal?: Value): Shape => ({ kind, by: 'checked', literal });

const NAN: Value = { kind: 'number', text: 'NaN' };
const LOCALES = ['tr', 'en-US', 'de', 'lt'].map((literal) => used('string', { literal }));

const KINDS_BY_MEMBER: [RegExp, Kind[]][] = [
  [
    /^(to(Locale)?(Lower|Upper)Case|trim\w*|split|replace(All)?|match(All)?|char\w*At|codePointAt|sub(str|string)|pad(Start|End)|(starts|ends)With|repeat|normalize|search|localeCompare)$/,
    ['string'],
  ],
  [
    /^(map|filter|reduce(Right)?|forEach|some|every|find\w*|flat(Map)?|join|push|pop|shift|unshift|splice|sort|reverse|fill|to(Sorted|Reversed))$/,
    ['list'],
  ],
  [/^(length|slice|indexOf|lastIndexOf|includes|concat|at)$/, ['string', 'list']],
  [/^to(Fixed|Precision|Exponential)$/, ['number']],
  [
    /^([gs]et(UTC)?(Time|FullYear|Month|Date|Day|Hours|Minutes|Seconds|Milliseconds)|getTimezoneOffset|toISOString)$/,
    ['date'],
  ],
  [/^(test|exec)$/, ['regexp']],
  [/^(call|apply|bind)$/, ['function']],
  [/^(toString|valueOf|hasOwnProperty|prototype)$/, []],
];

/** Undefined for a name that no built-in kind has, which is therefore a field. */
export const kindsWithMember = (name: string): Kind[] | undefined =>
  KINDS_BY_MEMBER.find(([names]) => names.test(name))?.[1];

const SHAPES_BY_CALLEE: [RegExp, Shape[]][] = [
  [/(^|\.)isArray$/, [checked('list')]],
  [/^(Number\.)?is(NaN|Finite|Integer|SafeInteger)$/, [checked('number', NAN)]],
  [/^Buffer\.isBuffer$/, [checked('bytes')]],
  [
    /^Math\.|\.(toFixed|toPrecision|repeat|slice|substr|substring|charAt|charCodeAt|padStart|padEnd)$|^String\.from|^Array$/,
    [used('number')],
  ],
  [/^(Number|parseInt|parseFloat|Number\.parse\w+)$/, [used('number'), used('string')]],
  [/\.(toLocale\w+)$|^Intl\./, LOCALES],
  [
    /\.(test|exec|split|join|startsWith|endsWith|replace|replaceAll)$|^(String|RegExp|URL|JSON\.parse|(en|de)codeURI\w*)$/,
    [used('string')],
  ],
  [/^Object\.(keys|values|entries|hasOwn|getOwnProperty\w+)$|hasOwnProperty\.call$/, [used('record', { item: [] })]],
  [/\.(map|filter|reduce|forEach|some|every|find|sort|then)$/, [used('function')]],
  [/^Date$/, [used('date'), used('number')]],
  [/^(Set|Array\.from)$/, [used('list')]],
];

/** What being the first argument of a built-in says. */
export function shapesForCallee(callee: Node): Shape[] | undefined {
  const name = dottedName(callee) ?? (callee.type === 'MemberExpression' ? `.${nameOf(callee.property)}` : '');
  return SHAPES_BY_CALLEE.find(([names]) => names.test(name))?.[1];
}

const TYPEOF = /^(string|number|boolean|bigint|symbol|function|undefined)$/;

/** The kinds that `typeof x` or `toString.call(x)` is compared with. */
export function kindsComparedWith(tag: Node): Shape[] {
  const { parent } = tag;
  const cases = parent?.type === 'SwitchStatement' ? parent.cases.map(({ test }) => test) : [];
  const others: (Node | null)[] = parent?.type === 'BinaryExpression' ? [parent.left, parent.right] : cases;
  return others.flatMap((other) => {
    const text = other?.type === 'Literal' ? String(other.value) : '';
    if (text === 'object') return checked('record');
    const kind = TYPEOF.test(text) ? (text as Kind) : builtInKind(/^\[object (\w+)]$/.exec(text)?.[1]);
    return kind ? checked(kind) : [];
  });
}

const KIND_AS_WRITTEN = new Map<string, Kind>([
  ['TemplateLiteral', 'string'],
  ['ArrayExpression', 'list'],
  ['ArrowFunctionExpression', 'function'],
  ['FunctionExpression', 'function'],
  ['undefined', 'undefined'],
  ['Infinity', 'number'],
]);

/** The shape of a value that is written out, such as a default. */
export function shapesOfValue(node: Node, by: Shape['by']): Shape[] {
  if (node.type === 'UnaryExpression' && node.operator === '-') return [{ kind: 'number', by }];
  if (node.type === 'Literal') {
    const { value } = node;
    if (value === null || 'regex' in node) return [{ kind: 'regex' in node ? 'regexp' : 'null', by }];
    const kind = typeof value as Kind;
    const travels = kind === 'string' || Number.isFinite(value);
    return [{ kind, by }, ...(travels ? [{ kind, by, literal: value as Value }] : [])];
  }
  if (node.type === 'ObjectExpression') {
    const fields = node.properties.flatMap((property) => {
      const name = property.type === 'Property' && !property.computed && nameOf(property.key);
      return name ? { name, shapes: shapesOfValue(property.value, by) } : [];
    });
    return [{ kind: 'record', by, fields }];
  }
  const made = node.type === 'NewExpression' ? builtInKind(nameOf(node.callee)) : undefined;
  const kind = made ?? KIND_AS_WRITTEN.get(nameOf(node) ?? node.type);
  return kind ? [{ kind, by }] : [];
}

/** Whether a test of the value's type is there to turn every other type away, as in `if (typeof x !== 'string') throw`. */
export function isRefusal(test: Node): boolean {
  let [node, isNegated] = [test, test.type === 'BinaryExpression' && test.operator.startsWith('!')];
  for (; node.parent?.type === 'LogicalExpression' || node.parent?.type === 'UnaryExpression'; node = node.parent) {
    if (node.parent.operator === '!') isNegated = !isNegated;
  }
  if (!isNegated || node.parent?.type !== 'IfStatement' || node.parent.test !== node) return false;
  const { consequent } = node.parent;
  const exit = consequent.type === 'BlockStatement' ? consequent.body[0] : consequent;
  return (
    exit?.type === 'ThrowStatement' ||
    (exit?.type === 'ReturnStatement' && !/Call|Member|Binary|Template/.test(exit.argument?.type ?? ''))
  );
}

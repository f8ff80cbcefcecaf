import { declared } from '../../../../../../probes/shared/shapes.ts';
import type { Shape } from '../../../../calls/protocol.ts';

/** The shapes of a class's values, by its name as written. */
type OfClass = (name: string) => Shape[];

/** A bare `array` does not say which sort is meant, so it counts as a check and not as a declaration. */
export const ANY_ARRAY: Shape[] = [
  { kind: 'list', by: 'checked' },
  { kind: 'record', by: 'checked' },
];

const WORDS: [RegExp, Shape[]][] = [
  [/^(([a-z-]+-)?int(eger)?|int-mask(-of)?)$/, [declared('number', { name: 'integer' })]],
  [/^(float|double|number|numeric)$/, [declared('number')]],
  [/^([a-z-]+-)?string$/, [declared('string')]],
  [/^(bool(ean)?|true|false)$/, [declared('boolean')]],
  [/^(null|void)$/, [declared('null')]],
  [/^array-key$/, [declared('string'), declared('number', { name: 'integer' })]],
  [/^scalar$/, [declared('string'), declared('number'), declared('boolean')]],
  [/^((non-empty-)?array|iterable)$/, ANY_ARRAY],
  [/^(non-empty-)?list$/, [declared('list')]],
  [/^(callable|\\?closure)$/, [declared('function')]],
  [/^(object|\\?stdclass)$/, [declared('record', { name: 'object' })]],
  [/^(mixed|t|tvalue)$/, [declared('any')]],
];

/** Splits at a separator that stands outside all brackets and quotes. */
export function splitOutside(text: string, separator: RegExp): string[] {
  const parts = [''];
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|"[^"]*"|./gs)) {
    depth += /^[<({[]$/.test(token) ? 1 : /^[>)}\]]$/.test(token) ? -1 : 0;
    if (depth === 0 && token.length === 1 && separator.test(token)) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

function shapedArray(entries: string[], ofClass: OfClass): Shape {
  const fields = entries.flatMap((entry) => {
    const [, name, optional, type = ''] = /^['"]?([\w.-]+)['"]?(\?)?\s*:(?!:)(.*)/s.exec(entry) ?? [];
    return name && !/^\d+$/.test(name) ? { name, shapes: shapesOfType(type, ofClass), required: !optional } : [];
  });
  if (fields.length > 0) return declared('record', { fields });
  return declared('list', { tuple: entries.map((entry) => shapesOfType(entry.replace(/^\d+\??:/, ''), ofClass)) });
}

function shapesOfOne(type: string, ofClass: OfClass): Shape[] {
  const inner = (text = '') => shapesOfType(text, ofClass);
  if (type.startsWith('?')) return [declared('null'), ...inner(type.slice(1))];
  if (type.endsWith('[]')) return [declared('list', { item: inner(type.slice(0, -2)) })];
  if (type.startsWith('(')) return inner(type.slice(1, -1));
  if (/^['"]/.test(type)) return [declared('string', { literal: type.slice(1, -1) })];
  if (/^-?\d+$/.test(type)) return [declared('number', { name: 'integer', literal: Number(type) })];

  const [, name = '', bracket, inside = ''] = /^([\w\\-]+)(?:\s*([<{])(.*)[>}]$)?/s.exec(type) ?? [];
  const args = splitOutside(inside, /,/).filter((each) => each !== '...');
  if (bracket && /^(non-empty-)?(array|list|iterable)$/.test(name)) {
    if (bracket === '{') return [shapedArray(args, ofClass)];
    const keys = args.length > 1 ? inner(args[0]).map(({ kind }) => kind) : ['number'];
    const item = inner(args.at(-1));
    return [...new Set(keys)].map((key) => declared(key === 'number' ? 'list' : 'record', { item }));
  }
  if (!name || type.includes('::')) return [];
  return WORDS.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1] ?? ofClass(name);
}

/** A longer one counts as unknown, since each level of it is read again. */
const MAX_TYPE_LENGTH = 2000;

/** Reads a type as PHP declares it, or as PHPDoc, PHPStan and Psalm write it. */
export const shapesOfType = (type: string, ofClass: OfClass): Shape[] =>
  type.length > MAX_TYPE_LENGTH ? [] : splitOutside(type, /\|/).flatMap((each) => shapesOfOne(each, ofClass));

/** The type that a doc comment gives a parameter. An analyser's own tag is the more exact. */
export function documentedType(comment: string, name: string): string | undefined {
  const tags = comment.replace(/^[ \t]*\*\/?/gm, '').split('@');
  const types = tags.flatMap((tag) => {
    const [, tool, type, described] = /^(\w+-)?param\s([^$]*[^$\s&.])[\s&.]*\$(\w+)/.exec(tag) ?? [];
    return type && described === name ? { tool, type: type.trim() } : [];
  });
  return (types.find(({ tool }) => tool) ?? types[0])?.type;
}

const familyOf = ({ kind }: Shape): string => (kind === 'record' ? 'list' : kind);

/** What PHP enforces, made more exact by what the comment says of the same sort of value. */
export function refined(enforced: Shape[], documented: Shape[]): Shape[] {
  if (enforced.every(({ kind }) => kind === 'any')) return documented.length > 0 ? documented : enforced;
  const exact = enforced.flatMap((shape) => {
    const alike = shape.name ? [] : documented.filter((each) => familyOf(each) === familyOf(shape));
    return alike.length > 0 ? alike : shape;
  });
  return [...new Set(exact)];
}

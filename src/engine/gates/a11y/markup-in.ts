import { isTagged, partsOf, type Tagged, type Value } from '../../calls/value.ts';

/** The markup in a function's result. It `isPartial` where a part could not be carried or rendered. */
export interface Returned {
  html: string;
  isPartial: boolean;
}

const LOOKS_LIKE_MARKUP = /<([a-z][\w-]*)(\s[^<>]*)?>.*<\/\1>|<(img|input|br|hr|area|meta|link|!doctype)\b[^<>]*>/is;
const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const ATTRIBUTE_NAMES: Record<string, string> = {
  className: 'class',
  htmlFor: 'for',
  defaultValue: 'value',
  defaultChecked: 'checked',
};
const NOT_ATTRIBUTES = /^(children|key|ref|style|dangerouslySetInnerHTML|on[A-Z].*|suppress.*|__.*)$/;

/** What a component is taken to give, by the element that holds it. */
const STAND_INS: Record<string, string[]> = {
  ul: ['li'],
  ol: ['li'],
  tr: ['td'],
  tbody: ['tr', 'td'],
  thead: ['tr', 'td'],
  select: ['option'],
};

const fieldOf = (value: Value | undefined, name: string) =>
  isTagged(value) ? value.fields?.find(([each]) => each === name)?.[1] : undefined;
const isElement = (value: Value): value is Tagged =>
  ['type', 'props', 'key'].every((name) => fieldOf(value, name) !== undefined);
const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function attributeOf([name, value]: [string, Value]): string {
  if (NOT_ATTRIBUTES.test(name) || isTagged(value) || value === null) return '';
  const written = ATTRIBUTE_NAMES[name] ?? (name === 'viewBox' ? name : name.toLowerCase());
  if (typeof value === 'boolean' && !/^(aria-|data-|draggable|spellCheck|contentEditable)/.test(name))
    return value ? ` ${written}` : '';
  return ` ${written}="${escaped(String(value))}"`;
}

/** Writes an element of React or Preact as HTML. A component inside it is not called, so only its children show. */
function render(root: Tagged): Returned {
  let isPartial = false;
  function write(value: Value | undefined, parent: string): string {
    if (typeof value === 'string' || typeof value === 'number') return escaped(String(value));
    if (!isTagged(value)) return '';
    if (value.kind === 'list') return (value.items ?? []).map((item) => write(item, parent)).join('');
    isPartial ||= value.kind === 'other';
    if (!isElement(value)) return '';
    const [type, props] = [fieldOf(value, 'type'), fieldOf(value, 'props')];
    const children = fieldOf(props, 'children');
    if (typeof type === 'string') {
      const raw = fieldOf(fieldOf(props, 'dangerouslySetInnerHTML'), '__html');
      const start = `<${type}${(isTagged(props) ? (props.fields ?? []) : []).map(attributeOf).join('')}>`;
      return VOID.test(type) ? start : `${start}${typeof raw === 'string' ? raw : write(children, type)}</${type}>`;
    }
    if (isTagged(type) && type.kind === 'symbol') return write(children, parent);
    isPartial = true;
    return (STAND_INS[parent] ?? []).reduceRight(
      (inner, name) => `<${name}>${inner}</${name}>`,
      write(children, '') || 'Text',
    );
  }
  return { html: write(root, ''), isPartial };
}

/** Undefined for a result with no markup in it. */
export function markupIn(result: Value): Returned | undefined {
  const parts = partsOf(result);
  const element = parts.find(isElement);
  if (element) return render(element);
  const texts = parts.filter((part) => typeof part === 'string' && LOOKS_LIKE_MARKUP.test(part));
  return texts.length > 0 ? { html: texts.join('\n'), isPartial: false } : undefined;
}

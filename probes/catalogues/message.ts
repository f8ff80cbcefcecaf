import { parseFragment } from 'parse5';
import type { Problem } from '../../src/engine/formats/protocol.ts';
import { elementsOf, isScriptUrl } from '../shared/html.ts';
import { isSelector, type PluralRules } from './locale.ts';
import { ICU_ARGUMENT, type Parts, partsOf, shown } from './placeholders.ts';

const TAG = /<(\/?)([a-z][^\s/>]*|\d+(?=\s*\/?>))((?:"[^"]*"|'[^']*'|[^>])*)(?:>|$)/gi;

const HTML_NAME =
  /^(a|abbr|b|base|blockquote|body|br|button|code|details|div|em|embed|font|form|h[1-6]|hr|i|iframe|image|img|input|kbd|li|link|mark|marquee|math|meta|object|ol|p|plaintext|pre|s|script|small|span|strong|style|sub|sup|svg|table|td|textarea|tr|u|ul|video|xmp|\d+)$/;

/** Attributes whose values are translated, or lead to a translated page. */
const LOCAL_VALUE = /^(title|alt|aria-label|placeholder|lang|hreflang|dir)$/;

function attributesOf(text: string): string {
  const attrs = elementsOf(parseFragment(`<span ${text}>`))[0]?.attrs ?? [];
  const isLocal = (name: string, value: string) => LOCAL_VALUE.test(name) || (name === 'href' && !isScriptUrl(value));
  return attrs
    .flatMap(({ name, value }) =>
      /^(lang|dir)$/.test(name) ? [] : isLocal(name, value) ? ` ${name}` : ` ${name}="${value}"`,
    )
    .sort()
    .join('');
}

/** A message's tags, whatever their layout. A word in angle brackets, such as `<file>`, is text to translate. */
export function tagsOf(text: string): { tags: Set<string>; isBalanced: boolean } {
  const tags = new Set<string>();
  const open: string[] = [];
  const closing = new Set(text.match(/<\/[^\s/>]+>/g));
  let isBalanced = true;
  for (const [, slash, written = '', rest = ''] of text.matchAll(TAG)) {
    const name = written.toLowerCase();
    const isPaired = slash !== '' || closing.has(`</${written}>`);
    if (!isPaired && !HTML_NAME.test(name) && !/=|\/$/.test(rest)) continue;
    tags.add(`<${slash}${name}${slash || !rest ? '' : attributesOf(rest)}>`);
    if (slash) isBalanced &&= open.pop() === name;
    else if (isPaired) open.push(name);
  }
  return { tags, isBalanced: isBalanced && open.length === 0 };
}

export const withoutTags = (text: string): string => text.replace(/<\/?\w[^<>]*>/g, ' ');

/** `what` completes a sentence that starts with the key. */
export type Mismatch = Pick<Problem, 'rule' | 'mend'> & { what: string; weight?: Problem['weight'] };

export interface Conventions {
  plurals: PluralRules;
  /** Whether the source has ICU arguments anywhere, so that all of its messages are read by ICU's rules. */
  usesIcu: boolean;
}

const without = (a: ReadonlySet<string>, b: ReadonlySet<string>) => [...a].filter((each) => !b.has(each));

function choiceMismatches(source: Parts, own: Parts, plurals: PluralRules): Mismatch[] {
  const plural = (what: string): Mismatch => ({ rule: 'plural_forms', what });
  const ofOwn = own.choices.flatMap(({ name, kind, selectors }) => {
    if (kind === 'select') return [];
    const unknown = selectors.filter((each) => !isSelector(each));
    if (unknown.length > 0) return plural(`has the plural form "${unknown[0]}", which is no CLDR category`);
    const lacking = plurals.lacking(selectors, kind === 'selectordinal');
    return lacking.length > 0 ? plural(`lacks these plural forms of {${name}}: ${lacking.join(', ')}`) : [];
  });
  const ofSource = source.choices.flatMap(({ name, kind, selectors, printsNumber }) => {
    const twins = own.choices.filter((each) => each.name === name && each.kind === kind);
    if (!own.placeholders.has(`{${name}}`)) return [];
    if (kind === 'select') {
      const unknown = twins.flatMap((twin) => twin.selectors).filter((each) => !selectors.includes(each));
      const lost = selectors.filter((each) => !twins.some((twin) => twin.selectors.includes(each)));
      if (lost.length === 0) return [];
      // A language may have no need of a case, but a case under a new name is never chosen.
      const weight = unknown.length > 0 || twins.length === 0 ? 'fault' : 'doubt';
      return { rule: 'placeholders', weight, what: `lacks these cases of {${name}}: ${lost.join(', ')}` } as const;
    }
    const needsForms = plurals.lacking(['other'], kind === 'selectordinal').length > 0;
    if (twins.length === 0) return needsForms ? plural(`has no plural forms of {${name}}, and the source has`) : [];
    const isLost = printsNumber && !twins.some((twin) => twin.printsNumber);
    return isLost ? { rule: 'placeholders', what: `no longer prints the number {${name}}` } : [];
  });
  return [...ofOwn, ...ofSource];
}

function tagMismatches(text: string, sources: readonly string[], mayOmit: boolean): Mismatch[] {
  const [own, allowed, needed] = [tagsOf(text), tagsOf(sources.join(' ')), tagsOf(sources.at(-1) ?? '')];
  const runsScript = (each: string) => each.split(/[\s"'(<]/).some((word) => /:./.test(word) && isScriptUrl(word));
  const mend = "Use the source's tags and no others.";
  const [added, lost] = [without(own.tags, allowed.tags), mayOmit ? [] : without(needed.tags, own.tags)];
  if (added.length > 0) return [{ rule: 'markup', what: `has markup that the source lacks: ${added.join(' ')}`, mend }];
  if (runsScript(text) && !sources.some(runsScript)) return [{ rule: 'markup', what: 'has a link that runs script' }];
  if (lost.length > 0) return [{ rule: 'tags', what: `lacks ${lost.join(' ')}`, mend }];
  return needed.isBalanced && !own.isBalanced
    ? [{ rule: 'tags', what: 'closes its tags in the wrong order', mend }]
    : [];
}

/**
 * Compares one text with the source's forms of it, of which the last is for most numbers.
 * A form for few numbers `mayOmit` what the source has, as "one file" omits the count.
 */
export function compareMessage(text: string, sources: readonly string[], mayOmit: boolean, conventions: Conventions) {
  const wantsIcu = conventions.usesIcu || ICU_ARGUMENT.test(text);
  const readSources = (isIcu: boolean) => sources.map((each) => partsOf(each, { isIcu }));
  const isIcu = wantsIcu && readSources(true).every(({ icuFault }) => !icuFault);
  const theirs = readSources(isIcu);
  const allowed = new Set(theirs.flatMap(({ placeholders }) => [...placeholders]));
  const source = theirs.at(-1) ?? partsOf('', { isIcu });
  const own = partsOf(text, { isIcu, colonNames: allowed });

  const mismatches = tagMismatches(text, sources, mayOmit);
  const [added, lost] = [
    without(own.placeholders, allowed),
    mayOmit ? [] : without(source.placeholders, own.placeholders),
  ];
  const list = (some: string[], all: Set<string>) => some.map((each) => shown(each, all)).join(', ');
  if (own.icuFault) {
    mismatches.push({ rule: 'message_syntax', what: `is no valid ICU message: ${own.icuFault}` });
  } else if (added.length + lost.length > 0) {
    const what = [
      ...(lost.length > 0 ? [`lacks ${list(lost, allowed)}`] : []),
      ...(added.length > 0 ? [`has ${list(added, own.placeholders)}, which the source lacks`] : []),
    ];
    const quoting = isIcu && /'\{/.test(text) ? " In ICU, an apostrophe before a brace is written as '' or ’." : '';
    const mend = `Keep each placeholder as the source has it, untranslated.${quoting}`;
    mismatches.push({ rule: 'placeholders', what: what.join(' and '), mend });
  }
  if (!own.icuFault) mismatches.push(...choiceMismatches(source, own, conventions.plurals));
  return { mismatches, prose: own.prose, sourceProse: theirs.map(({ prose }) => prose) };
}

import { withoutTemplateTags } from '../shared/html.ts';

/** Markup, made ready to check. Its lines are those of the text. */
export interface Page {
  html: string;
  isWhole: boolean;
  isTemplate: boolean;
}

/** What a fragment must be inside, by its first element. */
const PARENTS: [first: RegExp, parents: string[]][] = [
  [/^li$/, ['ul']],
  [/^t[dh]$/, ['table', 'tbody', 'tr']],
  [/^tr$/, ['table', 'tbody']],
  [/^(t(head|body|foot)|caption|colgroup)$/, ['table']],
  [/^d[td]$/, ['dl']],
  [/^opt(ion|group)$/, ['select aria-label="List"']],
  [/^legend$/, ['fieldset']],
  [/^summary$/, ['details']],
  [/^figcaption$/, ['figure']],
];

export const isWholePage = (html: string): boolean => /<(!doctype|html)[\s>]/i.test(html);

export function inContext(html: string): string {
  const first = /<([a-z]\w*)/i.exec(html)?.[1]?.toLowerCase() ?? '';
  const parents = PARENTS.find(([name]) => name.test(first))?.[1] ?? [];
  return parents.reduceRight((inner, parent) => `<${parent}>${inner}</${parent.split(' ')[0]}>`, html);
}

export function pageOf(text: string): Page {
  const plain = withoutTemplateTags(text);
  // Nothing in a page can switch a rule off.
  const html = plain.replace(/html-validate-(?=disable|enable)/g, 'html_validate_');
  const isWhole = isWholePage(html);
  return { html: isWhole ? html : inContext(html), isWhole, isTemplate: plain !== text };
}

/** Tells an element from its like by what it points at, which a fix seldom alters. */
export function elementKey(name: string, attribute: (name: string) => string | null | undefined): string {
  return `${name} ${attribute('src') ?? attribute('href') ?? attribute('name') ?? ''}`;
}

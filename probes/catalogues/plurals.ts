const CATEGORIES = ['zero', 'one', 'two', 'few', 'many', 'other'];

/** Categories that only fractions or millions have, such as `many` in French, may be left to `other`. */
const EVERYDAY_NUMBERS = Array.from({ length: 201 }, (_, index) => index);

export interface PluralRules {
  /** The categories that these selectors leave without a form. `=1` stands for a category that has only that number. */
  lacking(selectors: readonly string[], isOrdinal?: boolean): string[];
  /** How many forms whole numbers need. */
  count: number;
}

export const isSelector = (selector: string): boolean => CATEGORIES.includes(selector) || /^=-?[\d.]+$/.test(selector);

export function pluralRulesOf(locale: string | undefined): PluralRules {
  const isKnown = locale !== undefined && Intl.PluralRules.supportedLocalesOf(locale).length > 0;
  const [cardinal = [], ordinal = []] = (['cardinal', 'ordinal'] as const).map((type) => {
    const rules = isKnown ? new Intl.PluralRules(locale, { type }) : undefined;
    return EVERYDAY_NUMBERS.map((number) => rules?.select(number) ?? 'other');
  });
  return {
    count: new Set(cardinal).size,
    lacking(selectors, isOrdinal) {
      const needed = (isOrdinal ? ordinal : cardinal).filter((_, number) => !selectors.includes(`=${number}`));
      return CATEGORIES.filter(
        (each) => (each === 'other' || needed.includes(each as never)) && !selectors.includes(each),
      );
    },
  };
}

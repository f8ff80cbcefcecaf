import type { Child } from 'hono/jsx';
import { TIME_UNITS } from '../../support/clock.ts';
import { LANGUAGES, type LanguageTag } from './languages.ts';

/** A message with its values put in and its code marked. Neither is ever read as markup. */
export function fill(message: string, values: Record<string, Child> = {}): Child[] {
  return message.split(/(`[^`]+`|\{\w+\})/).map((part, index) => {
    if (index % 2 === 0) return part;
    const inner = part.slice(1, -1);
    return part.startsWith('`') ? <code>{inner}</code> : values[inner];
  });
}

/** Whoever a page is for: their words, their way with numbers, and the address at which they reach the server. */
export function readerOf(lang: LanguageTag, { url, origin }: { url: string; origin: string }) {
  const { locale, dir, words } = LANGUAGES[lang];
  const here = new URL(url);
  const number = (value: number, options?: Intl.NumberFormatOptions) => value.toLocaleString(locale, options);
  const measure = (value: number, unit: string) => number(value, { style: 'unit', unit, maximumFractionDigits: 1 });
  return {
    lang,
    dir,
    words,
    origin,
    path: here.pathname,
    number,
    /** Keeps a language that the reader has chosen. */
    link(path: string, query: Record<string, string> = {}) {
      const search = String(new URLSearchParams({ ...query, ...(here.searchParams.has('lang') && { lang }) }));
      return search ? `${path}?${search}` : path;
    },
    bytes: (count: number) => number(count, { style: 'unit', unit: 'byte', unitDisplay: 'long' }),
    duration(seconds: number) {
      const [unit, size] = TIME_UNITS.find(([, each]) => seconds > 0 && seconds % each === 0) ?? ['second', 1];
      return measure(seconds / size, unit);
    },
    date: (time: string) => (
      <time datetime={time}>{new Date(time).toLocaleDateString(locale, { dateStyle: 'medium', timeZone: 'UTC' })}</time>
    ),
  };
}

export type Reader = ReturnType<typeof readerOf>;

import { type Catalogue, ENGLISH } from './en.ts';
import { RUSSIAN } from './ru.ts';

interface Language {
  /** In the language itself. */
  name: string;
  /** For numbers and dates. */
  locale: string;
  dir: 'ltr' | 'rtl';
  words: Catalogue;
}

export const LANGUAGES = {
  en: { name: 'English', locale: 'en-GB', dir: 'ltr', words: ENGLISH },
  ru: { name: 'Русский', locale: 'ru', dir: 'ltr', words: RUSSIAN },
} satisfies Record<string, Language>;

export type LanguageTag = keyof typeof LANGUAGES;

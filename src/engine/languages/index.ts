import { javascript } from './javascript/index.ts';
import type { Language } from './language.ts';
import { python } from './python/index.ts';

export const LANGUAGES: readonly Language[] = [javascript, python];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find((language) => language.owns(path));
}

import { javascript } from './javascript/index.ts';
import type { Language } from './language.ts';

export const LANGUAGES: readonly Language[] = [javascript];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find((language) => language.owns(path));
}

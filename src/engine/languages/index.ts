import { javascript } from './javascript/index.ts';
import type { Language } from './language.ts';
import { php } from './php/index.ts';
import { python } from './python/index.ts';

export const LANGUAGES: readonly Language[] = [javascript, python, php];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find((language) => language.owns(path));
}

/** A secret, and where it starts in the text. */
export interface Span {
  kind: string;
  certain: boolean;
  value: string;
  start: number;
}

/** The place and text of the group `value`, or of the whole match. The pattern needs the flag `d` if it has the group. */
export function placeOf(match: RegExpExecArray): Pick<Span, 'value' | 'start'> {
  return { value: match.groups?.value ?? match[0], start: match.indices?.groups?.value?.[0] ?? match.index };
}

/** Shannon's entropy of the text's own characters. */
export function bitsPerCharacter(text: string): number {
  const counts = new Map<string, number>();
  for (const character of text) counts.set(character, (counts.get(character) ?? 0) + 1);
  let bits = 0;
  for (const count of counts.values()) bits -= (count / text.length) * Math.log2(count / text.length);
  return bits;
}

const wordsOf = (text: string): string[] => text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];

const canBeSaid = (word: string) => word.length >= 3 && /[aeiouy]/i.test(word) && !/[^aeiouy]{6}/i.test(word);

/** Whether it is an identifier, a path or a phrase. In random base64, about a third of the letters form words. */
export function isWordy(text: string): boolean {
  const inWords = wordsOf(text).filter(canBeSaid).join('').length;
  return inWords >= 0.72 * text.replace(/[^A-Za-z\d]/g, '').length;
}

/** Characters in their order, or each of a set once. */
export function isAlphabet(text: string): boolean {
  const lowerCase = text.toLowerCase();
  let inOrder = 0;
  for (let at = 1; at < text.length; at++)
    if (Math.abs(lowerCase.charCodeAt(at) - lowerCase.charCodeAt(at - 1)) <= 1) inOrder += 1;
  if (inOrder >= text.length * 0.6) return true;
  const hasOneCase = text === lowerCase || text === text.toUpperCase();
  return new Set(text).size === text.length && text.length >= (hasOneCase ? 26 : 58);
}

/** The secret part is crossed out, or the value says that it is an example. */
export function isBlanked(value: string): boolean {
  return /x{6}|X{6}|0{12}|\*{3}|\.{3}|…|EXAMPLE|(?:^|[^A-Za-z])(?:your|YOUR)[_-]|REDACTED|PLACEHOLDER/.test(value);
}

/** A slot for a value, in the syntax of some template, shell or format string. */
export function isPlaceholder(value: string): boolean {
  return (
    isBlanked(value) || /[$#]\{|\$\(|\{\{|<%|%\(|^[$:@%][A-Za-z_]+%?$|^\$[A-Z_\d]+$|^[<[{].*[>\]}]$|^x+$/.test(value)
  );
}

const STOCK_WORDS = new RegExp(
  `pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|auth|access|user(?:name)?|admin|root|guest|test(?:ing)?|example|sample
  |dummy|fake|mock|demo|dev|local|default|change|replace|me|it|my|your|the|some|new|old|valid|in|wrong|strong|super|top
  |here|value|foo|bar|baz|qux|abc(?:def?)?|xyz|qwerty|hello|world|redacted|placeholder`.replace(/\s/g, ''),
  'gi',
);

/** Made of the words that examples and tests use, such as `myPassword123`. */
export function isStock(value: string): boolean {
  return !/[A-Za-z]|\d{7}(?<!1234567|2345678|3456789|4567890)/.test(value.replace(STOCK_WORDS, ''));
}

/** Looks as if a machine drew it. */
export function isGenerated(value: string): boolean {
  if (value.length < 16 || isAlphabet(value) || bitsPerCharacter(value) < 3) return false;
  if (/^[\da-f-]{32,}$/i.test(value)) return true;
  const hasVariety = /\d/.test(value) ? /[A-Za-z]/.test(value) : /[a-z]/.test(value) && /[A-Z]/.test(value);
  return hasVariety && !isWordy(value.replace(/\d+$/, '')) && !isStock(value);
}

/** Looks like a password that somebody chose with care: digits or symbols inside it, not only after a word. */
export function isStrongPassword(value: string): boolean {
  const hasVariety = [/[a-z]/, /[A-Z]/, /\d/, /[^\w.\-/ ]/].filter((kind) => kind.test(value)).length >= 2;
  return value.length >= 8 && hasVariety && /\d[^\d]*[A-Za-z]/.test(value) && !isStock(value);
}

/** The digits of a URL's escapes would make any word look like a strong password. */
export const withoutEscapes = (value: string): string => value.replace(/%[\dA-F]{2}/gi, '_');

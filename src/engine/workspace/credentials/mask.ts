import { mapStrings } from '../../../support/json.ts';
import { MASK, SHORTEST_MASKED, writtenForms } from '../../secrets.ts';
import type { Value } from './values.ts';

export type Mask = (text: string) => string;

/** Values are looked for in pieces of this length, since runners cut, wrap and escape what they print. */
const PIECE = 8;
const IS = { first: 1, last: 2, ofSecret: 4, telling: 8 };
/** So much of a secret is masked even where it is made of words. */
const TELLING_LENGTH = 12;
/** The pieces of a longer value are found in any escaped form of it. */
const LONGEST_ESCAPED = 60;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function formsOf({ text, isSecret }: Value): string[] {
  if (isSecret && text.length > LONGEST_ESCAPED) return [text];
  const inXml = text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
  const inBase64 = Buffer.from(text).toString('base64').replaceAll('=', '');
  return [...new Set([...writtenForms(text), inXml, inBase64])];
}

/** Ordinary text would not hold it by chance. */
const isTelling = (piece: string) => /[a-z][A-Z]|\d[A-Za-z]|[A-Za-z]\d/.test(piece);

const isInWord = (text: string, at: number) => /^[a-z\d]{2}$/i.test(text.slice(Math.max(at - 1, 0), at + 1));

/** Hides each value, and any telling part of a secret. A text is read once, however many values there are. */
export function maskOf(values: readonly Value[]): Mask {
  if (values.length === 0) return (text) => text;
  const short = new Set<string>();
  const pieces = new Map<string, number>();
  for (const value of values) {
    for (const form of formsOf(value)) {
      if (form.length < PIECE) short.add(form);
      for (let at = 0; at + PIECE <= form.length; at++) {
        const piece = form.slice(at, at + PIECE);
        const place = (at === 0 ? IS.first : 0) | (at + PIECE === form.length ? IS.last : 0);
        const kind = value.isSecret ? IS.ofSecret | (isTelling(piece) ? IS.telling : 0) : 0;
        pieces.set(piece, (pieces.get(piece) ?? 0) | place | kind);
      }
    }
  }

  /** A short value counts only as a whole word. */
  function endOfShort(text: string, at: number): number {
    if (short.size === 0 || isInWord(text, at)) return 0;
    for (let end = at + PIECE - 1; end >= at + SHORTEST_MASKED; end--)
      if (short.has(text.slice(at, end)) && !isInWord(text, end)) return end;
    return 0;
  }

  return (text) => {
    const hidden = new Uint8Array(text.length);
    let [start, found] = [0, 0];
    for (let at = 0; at <= text.length; at++) {
      const shortEnd = endOfShort(text, at);
      if (shortEnd > 0) hidden.fill(1, at, shortEnd);
      const piece = pieces.get(text.slice(at, at + PIECE));
      found |= piece ?? 0;
      if (piece !== undefined) continue;
      const end = at - 1 + PIECE;
      const isWhole = found & IS.first && found & IS.last;
      if (isWhole || found & IS.telling || (found & IS.ofSecret && end - start >= TELLING_LENGTH))
        hidden.fill(1, start, end);
      [start, found] = [at + 1, 0];
    }
    return replaced(text, hidden);
  };
}

function replaced(text: string, hidden: Uint8Array): string {
  let [result, shownFrom] = ['', 0];
  for (let at = hidden.indexOf(1); at >= 0; at = hidden.indexOf(1, shownFrom)) {
    result += text.slice(shownFrom, at) + MASK;
    shownFrom = hidden.indexOf(0, at);
    if (shownFrom < 0) return result;
  }
  return result + text.slice(shownFrom);
}

/** Programs read these, and the line `STATE=rejected` must not rewrite a verdict. */
const isCode = (text: string, key: string) =>
  /^[a-z_]{1,24}$/.test(text) && !/^(message|detail|summary|excerpt|name|test|output|before|after)$/.test(key);

/** Masks the strings of a JSON value. */
export const maskedDeep = <T>(value: T, mask: Mask): T =>
  mapStrings(value, (text, key) => (isCode(text, key) ? text : mask(text)));

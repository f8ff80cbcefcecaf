import { stemmer as englishStem } from '@orama/stemmers/english';
import { stemmer as russianStem } from '@orama/stemmers/russian';

const MAX_TERM_LENGTH = 40;

const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const LETTER = '[\\p{L}\\p{N}\\p{M}]';
const WORD = new RegExp(`[${LETTER}&&${UNSPACED.source}]+|[${LETTER}--${UNSPACED.source}]+`, 'gv');

/** Marks that writers often leave out: accents, vowel points, stress, and the dots of ё. The breve of й is no such mark. */
const OPTIONAL_MARKS =
  /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+|[\u0300\u0301]|(?<=е)\u0308|\p{Default_Ignorable_Code_Point}/gu;

/** Going through upper case makes ß and ss one spelling. */
const folded = (text: string) =>
  text.normalize('NFKD').toUpperCase().toLowerCase().replaceAll('ς', 'σ').replace(OPTIONAL_MARKS, '').normalize('NFC');

function stemOf(word: string): string {
  const cut = [...word].slice(0, MAX_TERM_LENGTH).join('');
  if (/^[a-z]+$/.test(cut)) return englishStem(cut);
  return /^[а-я]{4,}$/.test(cut) ? russianStem(cut) : cut;
}

/** Scripts that put no space between words are cut into overlapping pairs of characters, and a last one alone. */
function termsOfWord(word: string): string[] {
  if (!UNSPACED.test(word)) return [stemOf(word) || word];
  return [...word].map((character, index, all) => character + (all[index + 1] ?? ''));
}

/** What a text is indexed under. A search finds it if each of the query's terms begins one of these. */
export function termsOf(text: string): string[] {
  return [...new Set((folded(text).match(WORD) ?? []).flatMap(termsOfWord))];
}

interface Words {
  title: string | null;
  body: string;
  fields?: Record<string, string>;
}

export const textOf = ({ title, body, fields = {} }: Words) => [title ?? [], body, Object.values(fields)].flat();

export const termsOfPost = (post: Words): Buffer[] => termsOf(textOf(post).join('\n')).map((term) => Buffer.from(term));

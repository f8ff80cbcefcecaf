const CATEGORIES = ['zero', 'one', 'two', 'few', 'many', 'other'];

/** Categories that only fractions or millions have, such as `many` in French, may be left to `other`. */
const EVERYDAY_NUMBERS = Array.from({ length: 201 }, (_, index) => index);

export type PluralRules = ReturnType<typeof pluralRulesOf>;

export const isSelector = (selector: string): boolean => CATEGORIES.includes(selector) || /^=-?[\d.]+$/.test(selector);

export function pluralRulesOf(locale: string | undefined) {
  const isKnown = locale !== undefined && Intl.PluralRules.supportedLocalesOf(locale).length > 0;
  const [cardinal = [], ordinal = []] = (['cardinal', 'ordinal'] as const).map((type) => {
    const rules = isKnown ? new Intl.PluralRules(locale, { type }) : undefined;
    return EVERYDAY_NUMBERS.map((number) => rules?.select(number) ?? 'other');
  });
  return {
    /** How many forms whole numbers need. */
    count: new Set(cardinal).size,
    /** The categories that these selectors leave without a form. `=1` stands for a category that has only that number. */
    lacking(selectors: readonly string[], isOrdinal?: boolean): string[] {
      const needed = (isOrdinal ? ordinal : cardinal).filter((_, number) => !selectors.includes(`=${number}`));
      return CATEGORIES.filter(
        (each) => (each === 'other' || needed.includes(each as never)) && !selectors.includes(each),
      );
    },
  };
}

/** How a message's letters fit a locale. `foreign` are words that cannot be the locale's own. */
interface Fit {
  foreign: string[];
  /** Whether it has words, and none in the locale's script. */
  lacksOwnScript: boolean;
}

const UNICODE_SCRIPTS: Record<string, string[]> = {
  Hans: ['Han'],
  Hant: ['Han', 'Bopomofo'],
  Jpan: ['Han', 'Hiragana', 'Katakana'],
  Kore: ['Hangul', 'Han'],
  Aran: ['Arabic'],
};

/** Languages in daily use in two scripts. Unless the locale names one, the catalogue's habit decides. */
const SECOND_SCRIPT: Record<string, string> = {
  sr: 'Latn',
  kk: 'Latn',
  bs: 'Cyrl',
  uz: 'Cyrl',
  az: 'Cyrl',
  ku: 'Arab',
};

/** The legacy encoding of each way to write Han holds just its characters: lead bytes, and the first trail byte. */
const REPERTOIRES: Record<string, [encoding: string, from: number, to: number, trail: number]> = {
  Hans: ['gbk', 0xb0, 0xf7, 0xa1],
  Hant: ['big5', 0xa4, 0xf9, 0x40],
  Jpan: ['euc-jp', 0xb0, 0xf4, 0xa1],
};

const NOT_WORDS = /\b[a-z][\w+.-]*:\/\/\S+|\S+@\S+|`[^`]*`|&#?\w+;|(?<![^\s(])[-/.$#]+\w[!-~]*|\w+(?:[._/]\w+)+/gi;
const WORD = /\p{sc=Latin}[\p{sc=Latin}\p{M}\d'’-]*|(?:(?!\p{sc=Latin})[\p{L}\p{M}])+/gu;

export const wordsOf = (prose: string): string[] => prose.replace(NOT_WORDS, ' ').match(WORD) ?? [];

/** Whether Latin words make a phrase, and no name, code or command. */
export function isPhrase(words: readonly string[]): boolean {
  const plain = words.filter((word) => /^\p{Ll}[\p{Ll}'’]+$/u.test(word)).length;
  const capitalised = words.filter((word) => /^\p{Lu}[\p{Ll}'’]*$/u.test(word)).length;
  return plain >= 3 || (capitalised >= 1 && plain >= capitalised);
}

function repertoireOf(script: string): Set<string> {
  const [encoding, from = 0, to = -1, trail = 0] = REPERTOIRES[script] ?? [];
  const bytes: number[] = [];
  for (let lead = from; lead <= to; lead++) for (let byte = trail; byte < 0xff; byte++) bytes.push(lead, byte, 0x20);
  return new Set(new TextDecoder(encoding).decode(Uint8Array.from(bytes)));
}

function letterOf(script: string): RegExp {
  try {
    return new RegExp(`[${(UNICODE_SCRIPTS[script] ?? [script]).map((name) => `\\p{scx=${name}}`).join('')}]`, 'u');
  } catch {
    // A script that Unicode does not know by this name cannot be told from others.
    return /\p{L}/u;
  }
}

let endonyms: string | undefined;

/** A list of languages gives each in its own script. */
function isNameOfLanguage(word: string): boolean {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const codes = () => [...letters.flatMap((a) => letters.map((b) => a + b)), 'zh-Hans', 'zh-Hant'];
  endonyms ??= ` ${Intl.DisplayNames.supportedLocalesOf(codes())
    .map((code) => new Intl.DisplayNames(code, { type: 'language' }).of(code)?.toLowerCase())
    .join(' ')} `;
  return endonyms.includes(` ${word.toLowerCase()} `);
}

/** `habit` is the text of the base's version of the catalogue. */
export function scriptOf(locale: string, habit: string): string | undefined {
  const { language, script } = new Intl.Locale(locale);
  const usual = script ?? new Intl.Locale(locale).maximize().script;
  const second = script ? undefined : SECOND_SCRIPT[language];
  if (!usual || !second) return usual;
  const count = (each: string) => habit.match(new RegExp(letterOf(each), 'gu'))?.length ?? 0;
  return count(second) > count(usual) ? second : usual;
}

/** Words that the source has too are borrowed, as brand names are, unless nothing else is said. */
export function fitterFor(script: string): (prose: string, sourceProse: string) => Fit {
  const own = letterOf(script);
  const repertoire = script in REPERTOIRES ? repertoireOf(script) : undefined;
  const rival = repertoire && repertoireOf(script === 'Hans' ? 'Hant' : 'Hans');
  const isRival = (letter: string) => /\p{sc=Han}/u.test(letter) && rival?.has(letter) && !repertoire?.has(letter);
  const bare = (text: string) => text.toLowerCase().replace(/[-'’]/g, '');

  return (prose, sourceProse) => {
    const words = wordsOf(prose);
    const isNew = (word: string) => !bare(sourceProse).includes(bare(word)) && !isNameOfLanguage(word);
    const strangers = (word: string) =>
      word.match(/[^\p{sc=Latin}\p{sc=Common}\P{L}]/gu)?.filter((each) => !own.test(each));
    const foreign = words.filter((word) => (strangers(word)?.length ?? 0) >= 2 && isNew(word));

    const rivals = rival ? words.filter((word) => [...word].some(isRival) && isNew(word)) : [];
    const letters = [...rivals.join('')];
    if (letters.filter(isRival).length >= Math.max(2, letters.length / 10)) foreign.push(...rivals);

    const lacksOwnScript = words.length > 0 && !words.some((word) => own.test(word));
    const isOrdinaryWord = (word: string) => /^\p{Lu}?\p{Ll}{4,}$/u.test(word) && isNew(word);
    const isWhollyForeign = lacksOwnScript && (isPhrase(words) || words.some(isOrdinaryWord));
    return { foreign: isWhollyForeign ? words : foreign, lacksOwnScript };
  };
}

import { type Choice, readIcu } from './icu.ts';

/** A message, taken apart. */
export interface Parts {
  /** Each placeholder, in a form that is the same wherever it stands. */
  placeholders: Set<string>;
  choices: Choice[];
  /** What is left to translate. */
  prose: string;
  /** Why it is no ICU message, where it should be one. */
  icuFault?: string;
}

/** Those of i18next, Handlebars, Ruby, template strings, browser extensions, Symfony and Vue's links. */
const NAMED = /\{\{[^{}]*\}\}\}?|[%$]\{[^{}]*\}|\$t\([^(),]*|\$[A-Za-z_]\w*\$|%[a-z_]{3,}%|@(?:\.\w+)?:[\w.]*\w/g;
const BRACED = /\{[^{}]*\}/g;
const PRINTF =
  /%%|%(?:(\d+)\$|\(([^()]+)\))?[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlzjt])?([sdiufeEgGxXocr@])/g;
const COLON = /(?<![\w:/]):([a-z][a-z_]+)/gi;
const URL_ESCAPES = /\bhttps?:\/\/\S+/g;

/** Numbers the placeholders that have no number, so that `%s %d` is the same as `%2$d %1$s`. */
function takePrintf(text: string, found: Set<string>): string {
  let next = 0;
  const plain = text.replace(URL_ESCAPES, (url) => url.replace(/%[\dA-F]{2}/g, '_'));
  return plain.replace(PRINTF, (whole, number, name, conversion: string | undefined, offset: number) => {
    const [before = '', after = ''] = [plain[offset - 1], plain[offset + whole.length]];
    // As in the German "100%ig".
    if (!conversion || (/\d/.test(before) && /\p{L}/u.test(after))) return whole;
    const type = conversion.replace(/[iu]/, 'd');
    found.add(name ? `%(${name})${type}` : `%${number ?? ++next}$${type}`);
    return ' ';
  });
}

/** Only a source can say that `:name` is a placeholder and no colon before a word; `colonNames` are those it has. */
export function partsOf(text: string, { isIcu, colonNames }: { isIcu: boolean; colonNames?: Set<string> }): Parts {
  const placeholders = new Set<string>();
  const take = (placeholder: string) => {
    placeholders.add(placeholder.replace(/\s+/g, ''));
    return ' ';
  };
  const icu = isIcu ? readIcu(text) : undefined;
  const message = typeof icu === 'object' ? icu : undefined;
  for (const name of message?.names ?? []) take(`{${name}}`);

  let unnamed = 0;
  const unbraced =
    message?.prose ??
    text.replace(NAMED, take).replace(BRACED, (each) => take(each === '{}' ? `{${unnamed++}}` : each));
  const prose = takePrintf(unbraced, placeholders).replace(COLON, (whole) =>
    !colonNames || colonNames.has(whole.toLowerCase()) ? take(whole.toLowerCase()) : whole,
  );
  return { placeholders, choices: message?.choices ?? [], prose, icuFault: typeof icu === 'string' ? icu : undefined };
}

/** As its author would write it, where its place needs no number. */
export function shown(placeholder: string, all: ReadonlySet<string>): string {
  return [...all].some((each) => each.startsWith('%2$')) ? placeholder : placeholder.replace(/^%1\$/, '%');
}

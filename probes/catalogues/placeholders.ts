import { type MessageFormatElement, parse, TYPE } from '@formatjs/icu-messageformat-parser';

export interface Choice {
  name: string;
  kind: 'plural' | 'selectordinal' | 'select';
  selectors: string[];
  /** Whether some form prints the number. */
  printsNumber: boolean;
}

interface IcuMessage {
  /** The text that readers see, with a space for each argument. */
  prose: string;
  names: string[];
  choices: Choice[];
}

export const ICU_ARGUMENT = /(?<!\{)\{\s*[^\s{},]+\s*,\s*(plural|selectordinal|select|number|date|time)\b/;

function gather(elements: MessageFormatElement[], message: IcuMessage, within: Choice[]): void {
  for (const element of elements) {
    message.prose += element.type === TYPE.literal ? element.value : ' ';
    if (element.type === TYPE.literal || element.type === TYPE.tag) continue;
    const name = element.type === TYPE.pound ? within.findLast(({ kind }) => kind !== 'select')?.name : element.value;
    if (name !== undefined) message.names.push(name);
    if (element.type !== TYPE.plural && element.type !== TYPE.select) {
      for (const choice of within) choice.printsNumber ||= choice.name === name;
      continue;
    }
    const kind =
      element.type === TYPE.select ? 'select' : element.pluralType === 'ordinal' ? 'selectordinal' : 'plural';
    const choice: Choice = { name: element.value, kind, selectors: Object.keys(element.options), printsNumber: false };
    message.choices.push(choice);
    for (const { value } of Object.values(element.options)) {
      gather(value, message, [...within, choice]);
      message.prose += ' ';
    }
  }
}

/** Gives the parser's complaint, in words, for a text that is no ICU message. */
export function readIcu(text: string): IcuMessage | string {
  try {
    const message: IcuMessage = { prose: '', names: [], choices: [] };
    gather(parse(text, { ignoreTag: true, shouldParseSkeletons: false }), message, []);
    return message;
  } catch (error) {
    return (error as Error).message.toLowerCase().replaceAll('_', ' ');
  }
}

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

import { type MessageFormatElement, parse, TYPE } from '@formatjs/icu-messageformat-parser';

export interface Choice {
  name: string;
  kind: 'plural' | 'selectordinal' | 'select';
  selectors: string[];
  /** Whether some form prints the number. */
  printsNumber: boolean;
}

export interface IcuMessage {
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
